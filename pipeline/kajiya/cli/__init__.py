"""Private. The command line: arguments and messages only."""


def main() -> None:
    from kajiya.cli.commands import run  # not at the top: each printing process imports this module

    run()

"""`python -m kajiya`."""

from kajiya.cli import main

if __name__ == "__main__":
    main()

"""Private. The built-in templates, stylesheets and fonts."""

"""BESM, 4th edition. Page numbers are the core book's."""

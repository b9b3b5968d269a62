"""Pure functions of project setup."""

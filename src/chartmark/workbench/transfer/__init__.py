"""Files from and to a browser: uploads, downloads and the tables of results."""

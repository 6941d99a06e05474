"""Downloads in which a platform says whose each file is. A new one goes into `named.py`."""

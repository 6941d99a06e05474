"""What crosses between a guest and the trusted side. Both of them run this code."""

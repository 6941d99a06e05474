"""What runs in the fork server and in each guest. Student code can tamper with all of it."""

"""From the paths on the command line to submissions: a class, or one student?"""

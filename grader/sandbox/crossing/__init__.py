"""What crosses between the tests and a guest. Both of them run this code.

Each value crosses in one of four ways, which `messages` chooses for an `endpoint`:

- Data is copied (`codec`). Parameters, generators and what a test asks for are then kept the same
  on both sides (`shared`).
- Any other object of a student's stays in the guest, behind a `handle`. A subclass of a container
  sends its content along (`containers`).
- A function of a test's stays with the test, and the guest can only call it (`caller`).
- Any other object of a test's is pickled (`parcels`), and then acts as a handle on its copy
  (`moved`). Only guests ever unpickle.

`links` counts what each end has lent, whether as a handle or as a function.
"""

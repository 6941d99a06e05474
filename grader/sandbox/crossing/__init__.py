"""What crosses between the tests and a guest. Both of them run this code.

Data is copied (`codec`), and some of it is then kept the same on both sides (`shared`). Any other
object of a student's stays in the guest, behind a `handle`. Any other object of a test's goes
there in a `parcel`, and its functions stay behind as callbacks. An `endpoint` puts these together.
"""

"""A course's own C++ kit: its files, the adapter that maps them to the driver, and the checks on both."""

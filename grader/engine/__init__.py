"""From a submission to its result, for one student or a class."""

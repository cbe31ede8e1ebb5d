"""Java, on a JDK."""

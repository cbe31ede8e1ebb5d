"""Java, on any JDK from 8."""

"""Java, on a JDK."""

from grader.languages.java.language import Java

LANGUAGE = Java

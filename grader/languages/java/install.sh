need javac default-jdk-headless

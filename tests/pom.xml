<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>org.hcaemu</groupId>
    <artifactId>hcaemu</artifactId>
    <version>0.2.0</version>
    <relativePath>../pom.xml</relativePath>
  </parent>

  <artifactId>tests</artifactId>
  <packaging>pom</packaging>
  <description>The conformance kit and the system tests.</description>

  <modules>
    <module>kit</module>
    <module>system</module>
  </modules>
</project>

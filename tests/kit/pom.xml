<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>org.hcaemu</groupId>
    <artifactId>hcaemu</artifactId>
    <version>0.1.0</version>
    <relativePath>../../pom.xml</relativePath>
  </parent>

  <artifactId>conformance-kit</artifactId>
  <description>Rules that any mlx5 device model can be held to, and support for JUnit 5 and jqwik.</description>

  <dependencies>
    <dependency>
      <groupId>org.hcaemu</groupId>
      <artifactId>hca-model</artifactId>
    </dependency>
  </dependencies>
</project>

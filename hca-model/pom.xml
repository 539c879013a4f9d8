<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>org.hcaemu</groupId>
    <artifactId>hcaemu</artifactId>
    <version>0.1.0</version>
    <relativePath>../pom.xml</relativePath>
  </parent>

  <artifactId>hca-model</artifactId>
  <description>The adapter, the fabric, and a driver with verbs and services above it.</description>

  <dependencies>
    <dependency>
      <groupId>org.hcaemu</groupId>
      <artifactId>prm-layouts</artifactId>
    </dependency>
  </dependencies>
</project>

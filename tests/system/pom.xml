<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>org.hcaemu</groupId>
    <artifactId>hcaemu</artifactId>
    <version>0.1.0</version>
    <relativePath>../../pom.xml</relativePath>
  </parent>

  <artifactId>system-tests</artifactId>
  <description>End-to-end tests, the Linux lane, fuzz targets and benchmarks.</description>

  <dependencies>
    <dependency>
      <groupId>org.hcaemu</groupId>
      <artifactId>emulator-cli</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.hcaemu</groupId>
      <artifactId>conformance-kit</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>com.tngtech.archunit</groupId>
      <artifactId>archunit</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.openjdk.jmh</groupId>
      <artifactId>jmh-core</artifactId>
      <scope>test</scope>
    </dependency>
  </dependencies>
</project>

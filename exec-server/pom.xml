<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>org.hcaemu</groupId>
    <artifactId>hcaemu</artifactId>
    <version>0.2.0</version>
    <relativePath>../pom.xml</relativePath>
  </parent>

  <artifactId>exec-server</artifactId>
  <description>The kernel's part of RDMA, for the programs that run under hcaemu exec.</description>

  <properties>
    <module.name>org.hcaemu.exec</module.name>
  </properties>

  <dependencies>
    <dependency>
      <groupId>org.hcaemu</groupId>
      <artifactId>hca-model</artifactId>
    </dependency>
    <dependency>
      <groupId>net.java.dev.jna</groupId>
      <artifactId>jna</artifactId>
    </dependency>
  </dependencies>
</project>

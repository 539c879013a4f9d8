<?xml version="1.0" encoding="UTF-8"?>
<!-- A project of your own that tests against hcaemu. Run `mvn install` in hcaemu's root first, then `mvn test` here. -->
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <groupId>com.example</groupId>
  <artifactId>remote-log</artifactId>
  <version>1</version>

  <properties>
    <maven.compiler.release>17</maven.compiler.release>
    <project.build.sourceEncoding>UTF-8</project.build.sourceEncoding>
    <hcaemu.version>0.2.0</hcaemu.version>
  </properties>

  <dependencies>
    <dependency>
      <groupId>org.hcaemu</groupId>
      <artifactId>hca-model</artifactId>
      <version>${hcaemu.version}</version>
    </dependency>
    <!-- Brings JUnit 5 and jqwik with it. -->
    <dependency>
      <groupId>org.hcaemu</groupId>
      <artifactId>conformance-kit</artifactId>
      <version>${hcaemu.version}</version>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-compiler-plugin</artifactId>
        <version>3.16.0</version>
      </plugin>
      <plugin>
        <artifactId>maven-surefire-plugin</artifactId>
        <version>3.6.1</version>
        <configuration>
          <argLine>--add-opens java.base/jdk.internal.misc=ALL-UNNAMED</argLine>
          <failIfNoTests>true</failIfNoTests>
        </configuration>
      </plugin>
    </plugins>
  </build>
</project>

<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.engram4j</groupId>
    <artifactId>engram4j-parent</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>

  <artifactId>engram4j-langchain4j-adapter</artifactId>
  <name>Engram4j for LangChain4j</name>
  <description>Long-term memory for LangChain4j services in one line</description>

  <dependencies>
    <dependency>
      <groupId>dev.engram4j</groupId>
      <artifactId>engram4j-memory-core</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>dev.engram4j</groupId>
      <artifactId>engram4j-memory-minilm</artifactId>
      <version>${project.version}</version>
    </dependency>
  </dependencies>
</project>

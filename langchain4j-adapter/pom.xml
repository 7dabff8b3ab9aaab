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

  <properties>
    <langchain4j-agentic.version>1.19.0-beta29</langchain4j-agentic.version>
    <langchain4j-old.version>1.11.0</langchain4j-old.version>
    <langchain4j-old-agentic.version>1.11.0-beta19</langchain4j-old-agentic.version>
    <langchain4j-starter.version>1.11.0-beta19</langchain4j-starter.version>
  </properties>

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
    <dependency>
      <groupId>dev.langchain4j</groupId>
      <artifactId>langchain4j</artifactId>
      <version>${langchain4j.version}</version>
    </dependency>
    <dependency>
      <groupId>dev.langchain4j</groupId>
      <artifactId>langchain4j-agentic</artifactId>
      <version>${langchain4j-agentic.version}</version>
      <optional>true</optional>
    </dependency>
    <dependency>
      <groupId>dev.langchain4j</groupId>
      <artifactId>langchain4j-open-ai</artifactId>
      <version>${langchain4j.version}</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>dev.langchain4j</groupId>
      <artifactId>langchain4j-spring-boot-starter</artifactId>
      <version>${langchain4j-starter.version}</version>
      <scope>test</scope>
      <exclusions>
        <exclusion>
          <groupId>org.springframework.boot</groupId>
          <artifactId>spring-boot-starter-logging</artifactId>
        </exclusion>
      </exclusions>
    </dependency>
    <dependency>
      <groupId>org.slf4j</groupId>
      <artifactId>slf4j-simple</artifactId>
      <version>${slf4j.version}</version>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <profiles>
    <!-- Compiles as ever, then runs those very classes on the oldest supported LangChain4j. -->
    <profile>
      <id>langchain4j-old</id>
      <properties>
        <excludedGroups>asynchronous</excludedGroups>
      </properties>
      <build>
        <plugins>
          <plugin>
            <artifactId>maven-surefire-plugin</artifactId>
            <configuration>
              <classpathDependencyExcludes>
                <exclude>dev.langchain4j:langchain4j</exclude>
                <exclude>dev.langchain4j:langchain4j-core</exclude>
                <exclude>dev.langchain4j:langchain4j-agentic</exclude>
                <exclude>dev.langchain4j:langchain4j-open-ai</exclude>
                <exclude>dev.langchain4j:langchain4j-http-client</exclude>
                <exclude>dev.langchain4j:langchain4j-http-client-jdk</exclude>
              </classpathDependencyExcludes>
              <additionalClasspathDependencies>
                <dependency>
                  <groupId>dev.langchain4j</groupId>
                  <artifactId>langchain4j</artifactId>
                  <version>${langchain4j-old.version}</version>
                </dependency>
                <dependency>
                  <groupId>dev.langchain4j</groupId>
                  <artifactId>langchain4j-open-ai</artifactId>
                  <version>${langchain4j-old.version}</version>
                </dependency>
                <dependency>
                  <groupId>dev.langchain4j</groupId>
                  <artifactId>langchain4j-agentic</artifactId>
                  <version>${langchain4j-old-agentic.version}</version>
                </dependency>
              </additionalClasspathDependencies>
              <systemPropertyVariables>
                <expected.langchain4j>${langchain4j-old.version}</expected.langchain4j>
              </systemPropertyVariables>
            </configuration>
          </plugin>
        </plugins>
      </build>
    </profile>
  </profiles>
</project>

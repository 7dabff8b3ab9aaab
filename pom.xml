<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <groupId>dev.engram4j</groupId>
  <artifactId>engram4j-parent</artifactId>
  <version>0.1.0-SNAPSHOT</version>
  <packaging>pom</packaging>

  <name>Engram4j</name>
  <description>Long-term memory for Java chatbots and agents</description>

  <licenses>
    <license>
      <name>Apache-2.0</name>
      <url>https://www.apache.org/licenses/LICENSE-2.0</url>
    </license>
  </licenses>

  <modules>
    <module>extensions/bom</module>
    <module>memory-core</module>
    <module>verification/test-support</module>
    <module>extensions/store-test-kit</module>
    <module>extensions/redis</module>
    <module>extensions/minilm</module>
    <module>verification/integration-tests</module>
    <module>langchain4j-adapter</module>
    <module>extensions/quarkus</module>
    <module>extensions/spring-boot</module>
    <module>spring-ai-starter</module>
    <module>extensions/langchain4j-spring-boot</module>
    <module>memory-cli</module>
    <module>verification/benchmarks</module>
    <module>samples/langchain4j-agent</module>
    <module>samples/spring-chatbot</module>
  </modules>

  <properties>
    <maven.compiler.release>17</maven.compiler.release>
    <project.build.sourceEncoding>UTF-8</project.build.sourceEncoding>
    <project.build.outputTimestamp>2026-12-25T00:00:00Z</project.build.outputTimestamp>

    <!-- A JVM that runs tests ends too soon to gain from the optimising compiler. It sizes its threads
         for one core, because .mvn/maven.config has a module built on each. -->
    <short-lived.jvm>-XX:TieredStopAtLevel=1 -XX:ReservedCodeCacheSize=128m -XX:+UseSerialGC</short-lived.jvm>
    <argLine>${short-lived.jvm} -XX:ActiveProcessorCount=1</argLine>
    <!-- Tests provoke many warnings, so what they log goes to target/surefire-reports. -->
    <maven.test.redirectTestOutputToFile>true</maven.test.redirectTestOutputToFile>
    <!-- The console gets each module's totals and failures. Set this to false for a line for each
         test class, and each failure's stack trace. -->
    <tests.quiet>true</tests.quiet>

    <caffeine.version>3.3.1</caffeine.version>
    <hikari.version>7.1.0</hikari.version>
    <jackson2.version>2.21.9</jackson2.version>
    <jedis.version>8.0.2</jedis.version>
    <langchain4j.version>1.24.0</langchain4j.version>
    <langchain4j-minilm.version>1.19.0-beta29</langchain4j-minilm.version>
    <lucene.version>9.12.3</lucene.version>
    <mariadb.version>3.5.11</mariadb.version>
    <mysql.version>9.7.0</mysql.version>
    <postgresql.version>42.7.15</postgresql.version>
    <slf4j.version>2.0.20</slf4j.version>
    <spring-boot3.version>3.5.16</spring-boot3.version>
    <spring-boot4.version>4.2.0</spring-boot4.version>
    <sqlite.version>3.54.1.0</sqlite.version>

    <assertj.version>3.27.7</assertj.version>
    <awaitility.version>4.4.0</awaitility.version>
    <jqwik.version>1.9.3</jqwik.version>
    <junit.version>5.14.5</junit.version>

    <errorprone.version>2.42.0</errorprone.version>
    <nullaway.level>ERROR</nullaway.level>
    <nullaway.version>0.14.4</nullaway.version>
    <errorprone.flags>-Xplugin:ErrorProne -XepExcludedPaths:.*/target/.*</errorprone.flags>
  </properties>

  <dependencyManagement>
    <dependencies>
      <!-- jqwik would otherwise bring an older JUnit Platform. -->
      <dependency>
        <groupId>org.junit</groupId>
        <artifactId>junit-bom</artifactId>
        <version>${junit.version}</version>
        <type>pom</type>
        <scope>import</scope>
      </dependency>
    </dependencies>
  </dependencyManagement>

  <dependencies>
    <dependency>
      <groupId>org.jspecify</groupId>
      <artifactId>jspecify</artifactId>
      <version>1.0.1</version>
    </dependency>
    <dependency>
      <groupId>org.junit.jupiter</groupId>
      <artifactId>junit-jupiter</artifactId>
      <version>${junit.version}</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.assertj</groupId>
      <artifactId>assertj-core</artifactId>
      <version>${assertj.version}</version>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <pluginManagement>
      <plugins>
        <plugin>
          <artifactId>maven-clean-plugin</artifactId>
          <version>3.5.0</version>
        </plugin>
        <plugin>
          <artifactId>maven-resources-plugin</artifactId>
          <version>3.5.0</version>
        </plugin>
        <plugin>
          <artifactId>maven-compiler-plugin</artifactId>
          <version>3.16.0</version>
          <configuration>
            <parameters>true</parameters>
          </configuration>
        </plugin>
        <plugin>
          <artifactId>maven-surefire-plugin</artifactId>
          <version>3.6.1</version>
          <configuration>
            <statelessTestsetInfoReporter>
              <disable>${tests.quiet}</disable>
            </statelessTestsetInfoReporter>
            <environmentVariables>
              <!-- LangChain4j's own embedder, a peer in some tests, loads DJL, which would report usage. -->
              <OPT_OUT_TRACKING>true</OPT_OUT_TRACKING>
              <DJL_OFFLINE>true</DJL_OFFLINE>
            </environmentVariables>
          </configuration>
        </plugin>
        <plugin>
          <artifactId>maven-jar-plugin</artifactId>
          <version>3.5.1</version>
          <configuration>
            <archive>
              <manifestEntries>
                <!-- Each module sets this property to its top package, or fails to build its jar. -->
                <Automatic-Module-Name>${module.name}</Automatic-Module-Name>
              </manifestEntries>
            </archive>
          </configuration>
        </plugin>
        <plugin>
          <artifactId>maven-install-plugin</artifactId>
          <version>3.2.0</version>
        </plugin>
        <plugin>
          <artifactId>maven-shade-plugin</artifactId>
          <version>3.6.2</version>
        </plugin>
        <plugin>
          <artifactId>maven-dependency-plugin</artifactId>
          <version>3.11.0</version>
        </plugin>
        <plugin>
          <groupId>org.codehaus.mojo</groupId>
          <artifactId>build-helper-maven-plugin</artifactId>
          <version>3.6.2</version>
        </plugin>
        <plugin>
          <groupId>com.diffplug.spotless</groupId>
          <artifactId>spotless-maven-plugin</artifactId>
          <version>3.11.0</version>
          <configuration>
            <java>
              <!-- The last two take in the projects that have no parent of ours. -->
              <includes>
                <include>src/*/java/**/*.java</include>
                <include>samples/*/src/**/*.java</include>
                <include>verification/applications/*/src/**/*.java</include>
              </includes>
              <googleJavaFormat>
                <version>1.28.0</version>
              </googleJavaFormat>
            </java>
          </configuration>
        </plugin>
      </plugins>
    </pluginManagement>
  </build>

  <profiles>
    <!-- The formatter and Error Prone on all code, NullAway on the source alone. -->
    <profile>
      <id>lint</id>
      <properties>
        <!-- javac stops at the first file with a warning; set this to false to see them all. -->
        <maven.compiler.failOnWarning>true</maven.compiler.failOnWarning>
      </properties>
      <build>
        <plugins>
          <plugin>
            <groupId>com.diffplug.spotless</groupId>
            <artifactId>spotless-maven-plugin</artifactId>
            <executions>
              <execution>
                <phase>validate</phase>
                <goals>
                  <goal>check</goal>
                </goals>
              </execution>
            </executions>
          </plugin>
          <plugin>
            <artifactId>maven-compiler-plugin</artifactId>
            <configuration>
              <compilerArgs>
                <arg>-Xlint:all,-processing,-serial,-classfile,-path</arg>
                <arg>-XDcompilePolicy=simple</arg>
                <arg>--should-stop=ifError=FLOW</arg>
              </compilerArgs>
              <annotationProcessorPaths combine.children="append">
                <path>
                  <groupId>com.google.errorprone</groupId>
                  <artifactId>error_prone_core</artifactId>
                  <version>${errorprone.version}</version>
                </path>
                <path>
                  <groupId>com.uber.nullaway</groupId>
                  <artifactId>nullaway</artifactId>
                  <version>${nullaway.version}</version>
                </path>
              </annotationProcessorPaths>
            </configuration>
            <executions>
              <execution>
                <id>default-compile</id>
                <configuration>
                  <compilerArgs combine.children="append">
                    <arg>${errorprone.flags} -Xep:NullAway:${nullaway.level} -XepOpt:NullAway:AnnotatedPackages=dev.engram4j</arg>
                  </compilerArgs>
                </configuration>
              </execution>
              <execution>
                <id>default-testCompile</id>
                <configuration>
                  <compilerArgs combine.children="append">
                    <arg>${errorprone.flags} -Xep:NullAway:OFF -XepOpt:NullAway:AnnotatedPackages=dev.engram4j</arg>
                  </compilerArgs>
                </configuration>
              </execution>
            </executions>
          </plugin>
        </plugins>
      </build>
    </profile>

    <!-- Source and Javadoc jars. -->
    <profile>
      <id>release</id>
      <build>
        <plugins>
          <plugin>
            <artifactId>maven-source-plugin</artifactId>
            <version>3.4.0</version>
            <executions>
              <execution>
                <goals>
                  <goal>jar-no-fork</goal>
                </goals>
              </execution>
            </executions>
          </plugin>
          <plugin>
            <artifactId>maven-javadoc-plugin</artifactId>
            <version>3.12.0</version>
            <configuration>
              <excludePackageNames>*.internal:*.internal.*</excludePackageNames>
              <!-- A summary sentence that says "Returns ..." needs no tags that repeat it. -->
              <doclint>all,-missing</doclint>
              <failOnWarnings>true</failOnWarnings>
              <detectOfflineLinks>false</detectOfflineLinks>
              <quiet>true</quiet>
            </configuration>
            <executions>
              <execution>
                <goals>
                  <goal>jar</goal>
                </goals>
              </execution>
            </executions>
          </plugin>
        </plugins>
      </build>
    </profile>
  </profiles>
</project>

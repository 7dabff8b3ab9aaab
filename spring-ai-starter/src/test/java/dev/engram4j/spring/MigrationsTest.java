package dev.engram4j.spring;

import static org.assertj.core.api.Assertions.assertThat;

import dev.engram4j.Engram;
import dev.engram4j.MemoryScope;
import dev.engram4j.testing.TestStore;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.boot.Banner;
import org.springframework.boot.WebApplicationType;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.jdbc.core.JdbcTemplate;

/** Boot applications that migrate an empty PostgreSQL schema, which the memory shares. */
class MigrationsTest {
  private static final MemoryScope ANN = MemoryScope.user("ann");

  private final String server = TestStore.POSTGRES.server();
  private final String schema = "migrations_" + Long.toHexString(System.nanoTime());

  /** Like any application's own beans, this one is created before the auto-configured ones. */
  @EnableAutoConfiguration
  static class Shop {
    @Bean
    String signUp(Engram memory) {
      return memory.facts(ANN).put("plan_tier", "Free").id();
    }
  }

  @BeforeEach
  void createSchema() throws SQLException {
    execute("CREATE SCHEMA " + schema);
  }

  @AfterEach
  void dropSchema() throws SQLException {
    execute("DROP SCHEMA " + schema + " CASCADE");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          true  | classpath:migrations/flyway
          false | classpath:migrations/flyway,classpath:dev/engram4j/schema/postgresql
          """)
  void anApplicationWithFlywayStartsOnAnEmptyDatabase(boolean creates, String locations) {
    startsTwice(
        "engram4j.use-data-source=true",
        "engram4j.create-schema=" + creates,
        "spring.flyway.enabled=true",
        "spring.flyway.locations=" + locations);
  }

  @ParameterizedTest
  @CsvSource({"true, orders.yaml", "false, orders-and-memory.yaml"})
  void anApplicationWithLiquibaseStartsOnAnEmptyDatabase(boolean creates, String changeLog) {
    startsTwice(
        "engram4j.use-data-source=true",
        "engram4j.create-schema=" + creates,
        "spring.liquibase.enabled=true",
        "spring.liquibase.change-log=classpath:migrations/" + changeLog);
  }

  @Test
  void aMemoryWithAUrlOfItsOwnWaitsForFlywayToo() {
    startsTwice(
        "engram4j.store=" + url(),
        "spring.flyway.enabled=true",
        "spring.flyway.locations=classpath:migrations/flyway");
  }

  private void startsTwice(String... properties) {
    String first = start(properties);

    assertThat(start(properties)).as("the id of the stored fact").isEqualTo(first);
  }

  private String start(String... properties) {
    try (ConfigurableApplicationContext shop =
        new SpringApplicationBuilder(Shop.class)
            .web(WebApplicationType.NONE)
            .bannerMode(Banner.Mode.OFF)
            .properties(
                "spring.datasource.url=" + url(),
                "spring.flyway.enabled=false",
                "spring.liquibase.enabled=false",
                "spring.liquibase.analytics-enabled=false",
                "spring.ai.chat.client.enabled=false",
                "spring.ai.model.chat=none",
                "spring.ai.model.embedding=none",
                "spring.ai.model.image=none",
                "spring.ai.model.moderation=none",
                "spring.ai.model.decision=none",
                "spring.ai.openai.api-key=none",
                "spring.ai.model.audio.speech=none",
                "spring.ai.model.audio.transcription=none",
                "engram4j.embedder=none")
            .properties(properties)
            .run()) {
      assertThat(shop.getBean(JdbcTemplate.class).queryForList("SELECT * FROM orders")).isEmpty();
      return shop.getBean("signUp", String.class);
    }
  }

  private String url() {
    return server + (server.contains("?") ? "&" : "?") + "currentSchema=" + schema;
  }

  private void execute(String sql) throws SQLException {
    try (Connection connection = DriverManager.getConnection(server);
        Statement statement = connection.createStatement()) {
      statement.execute(sql);
    }
  }
}

package dev.engram4j.boot;

import static org.assertj.core.api.Assertions.assertThat;

import ch.qos.logback.classic.Level;
import ch.qos.logback.classic.Logger;
import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.core.read.ListAppender;
import com.zaxxer.hikari.HikariDataSource;
import dev.engram4j.Engram;
import dev.engram4j.MemoryScope;
import dev.engram4j.testing.TestStore;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.slf4j.LoggerFactory;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.context.ApplicationContext;

/** An application whose own database is MariaDB. */
class DataSourceTest {

  private static final MemoryScope ANN = MemoryScope.user("ann");
  private static final Path DEFAULT_FILE = Path.of("engram4j.db");

  private final String server = TestStore.MARIADB.server();
  private final String database = "engram4j_starter_" + Long.toHexString(System.nanoTime());

  private final Logger logger = (Logger) LoggerFactory.getLogger(EngramConfiguration.class);
  private final ListAppender<ILoggingEvent> log = new ListAppender<>();

  @BeforeEach
  void listen() {
    log.start();
    logger.addAppender(log);
  }

  @AfterEach
  void stopListening() {
    logger.detachAppender(log);
  }

  private List<String> warnings() {
    return log.list.stream()
        .filter(line -> line.getLevel().equals(Level.WARN))
        .map(ILoggingEvent::getFormattedMessage)
        .toList();
  }

  @BeforeEach
  void createDatabase() throws SQLException {
    execute("CREATE DATABASE " + database);
  }

  @AfterEach
  void dropDatabaseAndFile() throws SQLException, IOException {
    execute("DROP DATABASE IF EXISTS " + database);
    Files.deleteIfExists(DEFAULT_FILE);
  }

  private void execute(String sql) throws SQLException {
    try (Connection connection = DriverManager.getConnection(server);
        Statement statement = connection.createStatement()) {
      statement.execute(sql);
    }
  }

  private ApplicationContextRunner app(String... properties) {
    return new ApplicationContextRunner()
        .withBean(
            HikariDataSource.class,
            () -> {
              HikariDataSource pool = new HikariDataSource();
              pool.setJdbcUrl(server);
              pool.setCatalog(database);
              return pool;
            })
        .withUserConfiguration(EngramConfiguration.class)
        .withPropertyValues("engram4j.embedder=none")
        .withPropertyValues(properties);
  }

  private static void tell(ApplicationContext context) {
    context.getBean(Engram.class).record(ANN, "I'm allergic to peanuts.", "Noted.");
  }

  private static String recalled(ApplicationContext context) {
    return context.getBean(Engram.class).recall(ANN, "What am I allergic to?").asPrompt();
  }

  @Test
  void oneSettingStoresMemoryThere() {
    ApplicationContextRunner app = app("engram4j.use-data-source=true");
    app.run(DataSourceTest::tell);
    app.run(context -> assertThat(recalled(context)).contains("peanuts"));

    assertThat(DEFAULT_FILE).doesNotExist();
    assertThat(warnings()).isEmpty();
  }

  @Test
  void memoryStaysInItsFileUntilThatSettingWhichWarnsOfTheFile() {
    app().run(DataSourceTest::tell);
    app().run(context -> assertThat(recalled(context)).contains("peanuts"));
    assertThat(DEFAULT_FILE).exists();

    app("engram4j.use-data-source=true").run(context -> assertThat(recalled(context)).isEmpty());
    assertThat(warnings())
        .singleElement()
        .asString()
        .contains("engram4j.db is not used", "engram4j copy");
  }
}

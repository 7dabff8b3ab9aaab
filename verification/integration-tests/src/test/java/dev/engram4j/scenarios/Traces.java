package dev.engram4j.scenarios;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.engram4j.Engram;
import dev.engram4j.MemoryScope;
import dev.engram4j.Turn;
import dev.engram4j.testing.TestStore;
import dev.engram4j.testing.Turns;
import java.io.ByteArrayOutputStream;
import java.io.File;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.Base64;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import redis.clients.jedis.Jedis;

/** Leaves words in a memory, and looks for them in a store's files. */
final class Traces {
  private Traces() {}

  /** Returns a word that no earlier test can have left on a shared server. */
  static String uniqueWord() {
    return "w" + UUID.randomUUID().toString().replace("-", "").substring(0, 16);
  }

  /** Stores a turn as an adapter does: its episodes and its window in one commit. */
  static void chat(Engram memory, MemoryScope scope, String question, String answer) {
    Optional<Turn> stored =
        Turns.complete(memory.chat(), scope, UUID.randomUUID().toString(), question, answer, 6);
    assertThat(stored).isPresent();
  }

  static String export(Engram memory, MemoryScope owner) throws IOException {
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    memory.exportTo(owner, out);
    return out.toString(UTF_8);
  }

  /** Returns the folder with a store's files, or skips the test if they are on another machine. */
  static Path filesOf(TestStore kind, Path sqliteFolder) throws SQLException {
    String folder =
        switch (kind) {
          case SQLITE -> sqliteFolder.toString();
          case REDIS -> redisFolder(kind.server());
          case CHROMA -> System.getenv("ENGRAM4J_TEST_CHROMA_FILES");
          case POSTGRES -> checkpoint(kind.server());
          case MARIADB -> dataFolder(kind.server());
        };
    assumeTrue(folder != null && Files.isReadable(Path.of(folder)), "The files are out of reach.");
    return Path.of(folder);
  }

  private static String redisFolder(String server) {
    try (Jedis redis = new Jedis(URI.create(server))) {
      return redis.configGet("dir").get("dir");
    }
  }

  /** Returns those of the words that any file under a folder holds, plainly or within Base64. */
  static Set<String> foundUnder(Path folder, String... words) throws IOException {
    Set<String> found = new LinkedHashSet<>();
    for (Path file : filesUnder(folder.toFile()).toList()) {
      String bytes = contentOf(file);
      for (String word : words) {
        if (spellings(word).stream().anyMatch(bytes::contains)) {
          found.add(word);
        }
      }
    }
    return found;
  }

  /**
   * Unlike {@link Files#walk}, this passes over what the server removes meanwhile for other tests.
   */
  private static Stream<Path> filesUnder(File entry) {
    return entry.isFile()
        ? Stream.of(entry.toPath())
        : Stream.ofNullable(entry.listFiles()).flatMap(Stream::of).flatMap(Traces::filesUnder);
  }

  private static List<String> spellings(String word) {
    List<String> spellings = new ArrayList<>(List.of(word));
    IntStream.range(0, 3)
        .mapToObj(skip -> word.substring(skip, skip + (word.length() - skip) / 3 * 3))
        .map(aligned -> Base64.getEncoder().encodeToString(aligned.getBytes(UTF_8)))
        .forEach(spellings::add);
    return spellings;
  }

  private static String contentOf(Path file) throws IOException {
    try {
      return new String(Files.readAllBytes(file), ISO_8859_1);
    } catch (NoSuchFileException serverRemovedIt) {
      return "";
    }
  }

  /** No checkpoint is needed: a commit's rows are in InnoDB's log, which is in the same folder. */
  private static String dataFolder(String url) throws SQLException {
    try (Connection connection = DriverManager.getConnection(url);
        Statement statement = connection.createStatement();
        ResultSet setting = statement.executeQuery("SELECT @@datadir")) {
      return setting.next() ? setting.getString(1) : null;
    }
  }

  private static String checkpoint(String url) throws SQLException {
    try (Connection connection = DriverManager.getConnection(url);
        Statement statement = connection.createStatement()) {
      statement.execute("CHECKPOINT");
      try (ResultSet setting = statement.executeQuery("SHOW data_directory")) {
        return setting.next() ? setting.getString(1) : null;
      }
    }
  }
}

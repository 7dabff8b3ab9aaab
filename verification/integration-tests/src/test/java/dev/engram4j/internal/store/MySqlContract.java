package dev.engram4j.internal.store;

import static org.assertj.core.api.Assertions.assertThat;

import dev.engram4j.spi.store.Position;
import dev.engram4j.spi.store.Store;
import dev.engram4j.testing.Races;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** The contract, and what it leaves out about payloads of several rows, on MySQL or MariaDB. */
abstract class MySqlContract extends CoreStoreContract {
  static final int THREE_PARTS = 2 * PayloadPart.MAX_BYTES + 1;

  /** The URL of the database that {@link #freshStore} last made. */
  String location;

  @AfterEach
  void dropDatabase() throws SQLException {
    if (location != null) {
      execute("DROP DATABASE " + location.replaceFirst(".*/(\\w+)\\?.*", "$1"));
    }
  }

  void execute(String... statements) throws SQLException {
    try (Connection admin = DriverManager.getConnection(location);
        Statement statement = admin.createStatement()) {
      admin.setAutoCommit(true);
      for (String sql : statements) {
        statement.execute(sql);
      }
    }
  }

  /** Returns a payload that doubles in size as part of a statement's text. */
  static byte[] quotes(int length) {
    byte[] payload = new byte[length];
    Arrays.fill(payload, (byte) '\'');
    return payload;
  }

  @Test
  void aBatchLargerThanAPacketIsWritten() {
    Map<String, byte[]> blobs = new HashMap<>();
    IntStream.range(0, 100).forEach(i -> blobs.put("k" + i, quotes(100_000 + i)));
    IntStream.rangeClosed(-1, 1)
        .forEach(i -> blobs.put("k5." + i, quotes(PayloadPart.MAX_BYTES + i)));

    store.putBlobs("a", blobs);

    Map<String, byte[]> found = store.getBlobs("a", blobs.keySet());
    assertThat(blobs.keySet()).allMatch(key -> Arrays.equals(found.get(key), blobs.get(key)));
  }

  @Test
  void racersLeaveOneWholePayloadOfSeveralParts() throws Exception {
    List<Store> racers = List.of(store, anotherInstance(), anotherInstance());
    List<byte[]> versions =
        IntStream.range(0, 6).mapToObj(i -> noise(i, THREE_PARTS + i * 100_000)).toList();
    store.append("a", 1, noise(9, THREE_PARTS));
    Position first = Position.of(1, noise(9, THREE_PARTS)).orElseThrow();

    List<Boolean> won = Races.run(6, i -> racers.get(i % 3).append("a", first, versions.get(i)));

    assertThat(won).containsOnlyOnce(true);
    assertThat(store.read("a", first, 9).orElseThrow())
        .containsExactly(versions.get(won.indexOf(true)));
    Races.run(
        6,
        i -> {
          Store racer = racers.get(i % 3);
          racer.overwrite("a", Map.of(2L, versions.get(i)));
          racer.putBlobs("a", Map.of("k", versions.get(i)));
          assertThat(racer.read("a", 2, 9)).hasSize(1).isSubsetOf(versions);
          assertThat(racer.getBlobs("a", List.of("k")).get("k")).isIn(versions);
          return i;
        });
  }

  @Test
  void erasingLeavesNoPartBehind() throws SQLException {
    store.append("a", 1, noise(1, THREE_PARTS));
    store.putBlobs("a", Map.of("k", noise(2, THREE_PARTS)));

    store.overwrite("a", Map.of(1L, bytes("x")));
    store.deleteBlobs("a", List.of("k"));

    try (Session admin = new Session(DriverManager.getConnection(location))) {
      String sql = "SELECT payload FROM engram4j_commits UNION ALL SELECT name FROM engram4j_blobs";
      assertThat(admin.query(sql, row -> row.getBytes(1))).containsExactly(bytes("x"));
    }
  }

  @Test
  void aCommitThatLostAnyPartReadsAsEmptyAndCanBeOverwritten() throws SQLException {
    IntStream.rangeClosed(1, 3).forEach(slot -> store.append("a", slot, noise(slot, THREE_PARTS)));
    execute("DELETE FROM engram4j_commits WHERE part = slot - 1");

    assertThat(store.read("a", 1, 9)).hasSize(3).containsOnly(new byte[0]);

    store.overwrite("a", Map.of(1L, bytes("x"), 2L, bytes("y"), 3L, bytes("z")));
    assertThat(store.read("a", 1, 9)).containsExactly(bytes("x"), bytes("y"), bytes("z"));
  }

  @Test
  void aReadSeesWhatAnotherInstanceWroteSinceTheLastRead() {
    Store writer = anotherInstance();
    for (int slot = 1; slot <= 20; slot++) {
      writer.append("a", slot, noise(slot, 9));

      assertThat(store.read("a", 1, 99)).hasSize(slot);
    }
  }

  @Test
  void aReadSeesNothingThatIsUncommitted() throws SQLException {
    try (Session other = new Session(DriverManager.getConnection(location))) {
      other.execute("START TRANSACTION", "INSERT INTO engram4j_commits VALUES ('a', 1, 0, 1, 'x')");

      assertThat(store.read("a", 1, 9)).isEmpty();
    }
  }
}

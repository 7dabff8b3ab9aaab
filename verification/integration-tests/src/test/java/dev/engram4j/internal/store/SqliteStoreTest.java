package dev.engram4j.internal.store;

import static dev.engram4j.testing.Patiently.retry;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.stream.Collectors.toMap;
import static java.util.stream.Collectors.toSet;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.engram4j.EngramException;
import dev.engram4j.internal.support.Batches;
import dev.engram4j.spi.store.Store;
import dev.engram4j.spi.store.StoreOptions;
import dev.engram4j.testing.TestStore;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.Statement;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SqliteStoreTest extends CoreStoreContract {
  private static final StoreOptions HASTY = StoreOptions.defaults().timeout(Duration.ofMillis(200));

  @Override
  public Supplier<Store> freshStore() {
    String location = TestStore.SQLITE.freshLocation(folder);
    return () -> Stores.open(location, PATIENT);
  }

  @Test
  @DisabledOnOs(OS.WINDOWS)
  void onlyItsOwnerCanReadTheFileAndItsLog() throws IOException {
    store.append("a", 1, bytes("x"));

    assertThat(files()).hasSize(3);
    for (Path file : files()) {
      assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(file)))
          .isEqualTo("rw-------");
    }
  }

  @Test
  @DisabledOnOs(OS.WINDOWS)
  void aPathIsTakenLiterallyAndItsFoldersAreCreated() {
    Path file = folder.resolve("new folder/what?mode=memory#100%.db");
    try (Store odd = Stores.open(file.toString(), PATIENT)) {
      odd.append("a", 1, bytes("x"));
    }

    assertThat(file).isNotEmptyFile();
  }

  @Test
  void aFileOfAnotherKindIsRefusedAndLeftAlone() throws IOException {
    Path notes = Files.writeString(folder.resolve("notes.txt"), "Dear diary. ".repeat(50));

    assertThatThrownBy(() -> Stores.open(notes.toString(), PATIENT))
        .isInstanceOf(EngramException.class)
        .hasMessageContainingAll("notes.txt", "not a database");
    assertThat(notes).hasContent("Dear diary. ".repeat(50));
    assertThatThrownBy(() -> Stores.open(folder.toString(), PATIENT))
        .hasMessageContaining("is a folder");
  }

  @Test
  void readersDoNotWaitForAWriterAndOtherWritersTimeOut() throws Exception {
    store.append("a", 1, bytes("one"));
    try (Connection other = DriverManager.getConnection("jdbc:sqlite:" + store.location());
        Statement statement = other.createStatement()) {
      statement.execute("BEGIN IMMEDIATE");
      try (Store hasty = retry(() -> Stores.open(store.location(), HASTY))) {
        assertThat(retry(() -> hasty.read("a", 1, 9))).hasSize(1);
        assertThatThrownBy(() -> hasty.append("a", 2, bytes("two")))
            .isInstanceOfSatisfying(
                EngramException.class, e -> assertThat(e.isRetryable()).isTrue());

        statement.execute("COMMIT");
        assertThat(retry(() -> hasty.append("a", 2, bytes("two")))).isTrue();
      }
    }
  }

  @Test
  void scrubbingLeavesErasedBytesInNoFile() throws IOException {
    store.append("a", 1, bytes("secret ".repeat(3_000)));
    store.putBlobs("a", Map.of("k", bytes("secret")));
    assertThat(contents()).contains("secret");

    store.overwrite("a", Map.of(1L, bytes("x")));
    store.deleteBlobs("a", List.of("k"));
    store.scrub();

    assertThat(contents()).doesNotContain("secret");
  }

  /** The file's format lets only the pages that hold overflow begin with a zero. */
  @ParameterizedTest
  @ValueSource(ints = {512, 1_024, 4_096})
  void noPayloadOfAnyLengthIsOnAPageWhoseRowsCanMove(int pageSize) throws Exception {
    Path file = folder.resolve("sized.db");
    try (Connection other = DriverManager.getConnection("jdbc:sqlite:" + file);
        Statement statement = other.createStatement()) {
      statement.execute("PRAGMA page_size = " + pageSize);
      statement.execute("PRAGMA journal_mode = WAL");
    }
    List<byte[]> payloads =
        IntStream.rangeClosed(4, 2 * pageSize + 50)
            .filter(length -> pageSize <= 1_024 || length % 7 == 0)
            .mapToObj(length -> bytes("#".repeat(length)))
            .toList();
    try (Store sized = Stores.open(file.toString(), PATIENT)) {
      for (String journal : List.of("a", "b".repeat(48))) {
        sized.appendAll(journal, 1, payloads);
        sized.appendAll(journal, Long.MAX_VALUE / 2, payloads);
        Map<Long, byte[]> others = new HashMap<>();
        Map<String, byte[]> blobs = new HashMap<>();
        for (int i = 0; i < payloads.size(); i++) {
          others.put(i + 1L, payloads.get(payloads.size() - 1 - i));
          blobs.put("k".repeat(i % 44) + i, payloads.get(i));
        }
        sized.overwrite(journal, others);
        sized.putBlobs(journal, blobs);
      }
    }

    String contents = Files.readString(file, ISO_8859_1);
    List<String> leaves =
        IntStream.range(1, contents.length() / pageSize)
            .mapToObj(page -> contents.substring(page * pageSize, (page + 1) * pageSize))
            .filter(page -> page.charAt(0) != 0)
            .toList();
    assertThat(leaves).isNotEmpty().noneMatch(page -> page.contains("####"));
  }

  /** SQLite moves rows between pages as their neighbours shrink, which can strand a copy. */
  @Test
  void scrubbingLeavesNoCopyOfRowsThatMovedBeforeTheyWereErased() throws IOException {
    Random random = new Random(1);
    List<Long> slots = new ArrayList<>();
    for (long slot = 1; slot <= 1_500; slot++) {
      byte[] text = bytes(("<" + slot + ">").repeat(2 + random.nextInt(100)));
      store.append("a", slot, text);
      store.putBlobs("a", Map.of("k" + slot, text));
      slots.add(slot);
    }
    Collections.shuffle(slots, random);

    for (List<Long> erased : Batches.of(slots, 150)) {
      store.overwrite("a", erased.stream().collect(toMap(slot -> slot, slot -> bytes("x"))));
      store.deleteBlobs("a", erased.stream().map(slot -> "k" + slot).toList());
      store.scrub();

      Matcher marks = Pattern.compile("(?:<(\\d+)>){2,}").matcher(contents());
      assertThat(marks.results().map(mark -> Long.valueOf(mark.group(1))).collect(toSet()))
          .doesNotContainAnyElementsOf(erased);
    }
  }

  @Test
  void scrubbingFailsWhileAForeignReaderHoldsTheLog() throws Exception {
    store.append("a", 1, bytes("secret"));
    try (Store hasty = retry(() -> Stores.open(store.location(), HASTY));
        Connection other = DriverManager.getConnection("jdbc:sqlite:" + store.location());
        Statement statement = other.createStatement()) {
      statement.execute("BEGIN");
      statement.execute("SELECT count(*) FROM engram4j_commits");
      store.overwrite("a", Map.of(1L, bytes("x")));

      assertThatThrownBy(hasty::scrub).hasMessageContaining("write-ahead log");
    }
  }

  private List<Path> files() throws IOException {
    try (Stream<Path> files = Files.list(folder)) {
      return files.toList();
    }
  }

  private String contents() throws IOException {
    StringBuilder all = new StringBuilder();
    for (Path file : files()) {
      all.append(Files.readString(file, ISO_8859_1));
    }
    return all.toString();
  }
}

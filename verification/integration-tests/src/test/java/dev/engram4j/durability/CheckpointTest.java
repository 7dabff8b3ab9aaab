package dev.engram4j.durability;

import static dev.engram4j.durability.Fixtures.ANN;
import static dev.engram4j.durability.Fixtures.complete;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.engram4j.Engines;
import dev.engram4j.Engram;
import dev.engram4j.EngramBuilder;
import dev.engram4j.EngramException;
import dev.engram4j.MemoryScope;
import dev.engram4j.Query;
import dev.engram4j.internal.store.Stores;
import dev.engram4j.internal.store.format.Names;
import dev.engram4j.spi.FileKeyProvider;
import dev.engram4j.spi.store.Store;
import dev.engram4j.testing.Intercepted;
import dev.engram4j.testing.LossyStore;
import dev.engram4j.testing.Recorded;
import dev.engram4j.testing.SettableClock;
import dev.engram4j.testing.TestStore;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A checkpoint makes a load quicker, and changes nothing else. */
class CheckpointTest {
  private static final String JOURNAL = Names.journal(ANN);
  private static final int PACE = 10;
  private static final int TURNS = 40;
  private static final Query KAYAK = Query.of("What about the kayak7 of mine?").uncounted();

  private final SettableClock clock = new SettableClock("2025-01-01T00:00:00Z");
  private final List<Engram> opened = new ArrayList<>();
  private final AtomicInteger commitsRead = new AtomicInteger();
  private @TempDir Path folder;
  private Store store = Stores.inMemory();
  private Consumer<EngramBuilder> settings = builder -> {};
  private int turns;

  @AfterEach
  void close() {
    opened.forEach(Engram::close);
    store.close();
  }

  @ParameterizedTest
  @EnumSource
  void aColdOwnerIsWholeThoughOnlyItsLastCommitsAreRead(TestStore kind) {
    store = kind.openFresh(folder);
    var keys = FileKeyProvider.in(folder.resolve("keys"));
    settings = builder -> builder.encryption(keys);
    Engram writer = writeLongPast();
    say(writer, "Please forget what I said about kayak3.");
    writer.erase(ANN, "t5.q");
    writer.recall(ANN, KAYAK.text());
    writer.flush();
    say(writer, "One more.");

    commitsRead.set(0);
    Engram cold = open();

    assertThat(cold.recall(ANN, KAYAK).asPrompt()).contains("kayak7");
    assertThat(commitsRead).hasValueLessThanOrEqualTo(PACE);
    assertThat(Fixtures.exported(cold, ANN)).isEqualTo(Fixtures.exported(writer, ANN));
    assertThat(cold.recall(ANN, "kayak3").asPrompt()).doesNotContain("kayak3");
    assertThat(Fixtures.verify(shielded(), keys, false).problems()).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void anyBlobThatIsDamagedOrMissingCostsOnlyTimeAndIsMadeAgain(boolean isMissing) {
    Engram writer = writeLongPast();
    String export = Fixtures.exported(writer, ANN);
    String prompt = writer.recall(ANN, KAYAK).asPrompt();
    List<String> blobs = new ArrayList<>(blobsOf(Names.SEGMENT_BLOBS));
    blobs.removeIf(key -> key.contains("front"));
    blobs.add(Names.HEAD_BLOB);
    assertThat(blobs).hasSizeGreaterThan(8);

    for (String key : blobs) {
      byte[] bytes = store.getBlobs(JOURNAL, List.of(key)).get(key);
      store.deleteBlobs(JOURNAL, List.of(key));
      if (!isMissing && bytes != null) {
        bytes[bytes.length / 2] ^= 1;
        store.putBlobs(JOURNAL, Map.of(key, bytes));
      }
      Engram cold = open();

      assertThat(cold.recall(ANN, KAYAK).asPrompt()).as(key).isEqualTo(prompt);
      assertThat(Fixtures.exported(cold, ANN)).as(key).isEqualTo(export);
      cold.flush();
      assertThat(Fixtures.verify(shielded(), null, false).problems()).as(key).isEmpty();
      assertThat(commitsOfALoad()).as(key).isLessThanOrEqualTo(PACE);
    }
  }

  @Test
  void anErasureTakesItsSegmentsFromTheSqliteFileAtOnce() throws IOException {
    store = TestStore.SQLITE.openFresh(folder);
    Engram writer = writeLongPast();
    Map<String, byte[]> before = store.getBlobs(JOURNAL, blobsOf(Names.SEGMENT_BLOBS));
    assertThat(before.values()).allMatch(this::isInAFile);

    writer.erase(ANN, "t27.q");
    before.keySet().removeAll(blobsOf(Names.SEGMENT_BLOBS));
    assertThat(before).as("the commits, their cards and the front").hasSize(3);
    assertThat(before.values()).noneMatch(this::isInAFile);
    assertThat(Fixtures.stored(store, ANN)).contains("kayak28").doesNotContain("kayak27");
    assertThat(Recorded.texts(open(), ANN)).isEqualTo(Recorded.texts(writer, ANN));
  }

  @Test
  void anErasedConversationLeavesNotEvenItsId() {
    Engram writer = open();
    complete(writer.chat(), ANN.conversation("divorce"), "first", "Hello.", "Hi.", 6);
    chat(writer, TURNS);
    writer.flush();

    writer.eraseConversation(ANN.conversation("divorce"));

    assertThat(Fixtures.stored(store, ANN)).doesNotContain("divorce");
  }

  @ParameterizedTest
  @CsvSource({"s0., true", "s0., false", "front, true", "front, false"})
  void aCopyThatAnErasureOvertakesIsDeleted(String part, boolean thenFails) {
    Engram other = open();
    chat(other, TURNS);
    AtomicBoolean isFirst = new AtomicBoolean(true);
    Engram packer =
        open(
            (method, arguments, call) -> {
              if (!puts(part, method, arguments) || !isFirst.getAndSet(false)) {
                return call.get();
              }
              other.erase(ANN, part.equals("front") ? "t40.q" : "t1.q");
              var unused = call.get();
              if (thenFails) {
                throw Fixtures.fault();
              }
              return null;
            });
    packer.episodes(ANN).count();

    if (thenFails) {
      assertThatThrownBy(packer::flush).isInstanceOf(EngramException.class);
    }
    packer.flush();

    assertThat(isFirst).isFalse();
    assertThat(Fixtures.stored(store, ANN))
        .doesNotContain(part.equals("front") ? "kayak40 " : "kayak1 ");
  }

  @Test
  void underADeadlineALoadReadsNoMoreAsTheYearsPass() {
    settings = builder -> builder.eraseAfter(Duration.ofDays(3));
    Engram writer = open();
    for (int day = 0; day < 40; day++) {
      clock.advance(Duration.ofDays(1));
      chat(writer, 5);
      writer.flush();
    }

    assertThat(commitsOfALoad()).isLessThanOrEqualTo(3 * PACE);
    assertThat(blobsOf(Names.SEGMENT_BLOBS)).hasSizeLessThanOrEqualTo(10);
    assertThat(Recorded.texts(open(), ANN)).isEqualTo(Recorded.texts(writer, ANN)).hasSize(30);
  }

  @Test
  void aHeadIsNotBelievedOnceTheStoreHasLostItsCommits() {
    try (LossyStore lossy = new LossyStore(Stores::inMemory)) {
      store = lossy.store();
      writeLongPast();

      lossy.loseCommits(JOURNAL, 11, Long.MAX_VALUE);

      assertThat(blobsOf(Names.HEAD_BLOB)).hasSize(1);
      assertThat(open().episodes(ANN).count()).isEqualTo(20);
    }
  }

  @Test
  void anInstanceThatLoadedACheckpointRepeatsTheErasuresInIt() {
    try (LossyStore lossy = new LossyStore(Stores::inMemory)) {
      store = lossy.store();
      Engram writer = writeLongPast();
      int backup = lossy.writes();
      clock.advance(Duration.ofSeconds(1));
      writer.episodes(ANN).correct("t7.q", "I sold it.");
      writer.erase(ANN, "t8.q");
      writer.flush();
      Engram cold = open();
      List<String> left = Recorded.texts(cold, ANN);

      lossy.loseAfter(backup, write -> false);

      assertThat(Recorded.texts(cold, ANN)).isEqualTo(left).contains("I sold it.");
      assertThat(Fixtures.stored(store, ANN)).doesNotContain("kayak7", "kayak8");
    }
  }

  @Test
  void aRepairDropsTheCheckpointWithWhatWasDamaged() {
    writeLongPast();
    store.overwrite(JOURNAL, Map.of(7L, new byte[] {0, 1, 2}));
    assertThat(open().episodes(ANN).count()).isEqualTo(2 * TURNS);

    assertThat(Fixtures.verify(shielded(), null, true).repairs()).hasSize(1);

    assertThat(Fixtures.stored(store, ANN)).doesNotContain("kayak7");
    assertThat(open().episodes(ANN).count()).isEqualTo(2 * TURNS - 2);
  }

  @Test
  void anErasedOwnerLeavesNoBlob() {
    writeLongPast().eraseOwner(ANN);

    assertThat(store.blobKeys(JOURNAL)).isEmpty();
    assertThat(open().episodes(ANN).count()).isZero();
  }

  private Engram writeLongPast() {
    Engram writer = open();
    chat(writer, TURNS);
    writer.flush();
    return writer;
  }

  private void chat(Engram memory, int count) {
    for (int i = 0; i < count; i++) {
      clock.advance(Duration.ofSeconds(1));
      say(memory, "The kayak" + (turns + 1) + " leaks. It needs a patch.");
    }
  }

  private void say(Engram memory, String message) {
    MemoryScope scope = ANN.conversation("c" + turns / 5);
    complete(memory.chat(), scope, "t" + ++turns, message, "Noted.", 6);
  }

  private int commitsOfALoad() {
    commitsRead.set(0);
    open().episodes(ANN).count();
    return commitsRead.get();
  }

  private List<String> blobsOf(String prefix) {
    return store.blobKeys(JOURNAL).stream().filter(key -> key.startsWith(prefix)).toList();
  }

  private static boolean puts(String part, String method, Object[] arguments) {
    return method.equals("putBlobs")
        && ((Map<?, ?>) arguments[1]).keySet().toString().contains(part);
  }

  /** Looks for a stretch from the middle, since a page's end may cut a long value. */
  private boolean isInAFile(byte[] blob) {
    String stretch = new String(blob, blob.length / 2, 16, ISO_8859_1);
    try (Stream<Path> files = Files.walk(folder)) {
      for (Path file : files.filter(Files::isRegularFile).toList()) {
        if (Files.readString(file, ISO_8859_1).contains(stretch)) {
          return true;
        }
      }
      return false;
    } catch (IOException e) {
      throw new AssertionError(e);
    }
  }

  private Store shielded() {
    return Intercepted.store(store, (method, arguments, call) -> call.get());
  }

  private Engram open() {
    return open(
        (method, arguments, call) -> {
          Object result = call.get();
          if (method.equals("read") && arguments[0].equals(JOURNAL)) {
            Object page = result instanceof Optional<?> found ? found.orElse(null) : result;
            commitsRead.addAndGet(page == null ? 0 : ((List<?>) page).size());
          }
          return result;
        });
  }

  /** Opens a memory that does its background work only when it is flushed. */
  private Engram open(Intercepted.Interceptor interceptor) {
    opened.add(
        Fixtures.engine(
            Intercepted.store(store, interceptor),
            settings.andThen(
                builder -> {
                  Engines.checkpointAfter(builder, PACE, 2 * PACE);
                  builder.clock(clock).executor(work -> {});
                })));
    return opened.get(opened.size() - 1);
  }
}

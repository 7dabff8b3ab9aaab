package dev.engram4j.testkit;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.engram4j.Engram;
import dev.engram4j.EpisodeDraft;
import dev.engram4j.MemoryScope;
import dev.engram4j.SemanticFact;
import dev.engram4j.spi.store.Position;
import dev.engram4j.spi.store.Store;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Random;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.function.IntFunction;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * JUnit Jupiter tests of what every {@link Store} promises. Extend this class in your tests, and
 * implement {@link #freshStore}. A later release may add tests.
 */
public abstract class StoreContract {
  private static final byte[] HOLE = {};
  private static final MemoryScope ANN = MemoryScope.user("ann");
  private static final MemoryScope BOB = MemoryScope.user("bob");

  private final Queue<Store> opened = new ConcurrentLinkedQueue<>();
  private Supplier<Store> instances;
  private Store store;

  /** Creates the tests. Each opens its store when it starts. */
  @SuppressWarnings("NullAway.Init")
  protected StoreContract() {}

  /**
   * Returns a source of instances that share one new, empty store. It is called at least once for
   * each test, before any {@code @BeforeEach} method of a subclass. Several threads may ask the
   * source for an instance at once, and each instance is closed after the test.
   */
  protected abstract Supplier<Store> freshStore();

  /** Returns the running test's first instance, for tests that a subclass adds. */
  protected final Store store() {
    return store;
  }

  /** Opens a further instance of the running test's store, and closes it after the test. */
  protected final Store anotherInstance() {
    Store instance = instances.get();
    opened.add(instance);
    return instance;
  }

  @BeforeEach
  void openStore() {
    instances = freshStore();
    store = anotherInstance();
  }

  @AfterEach
  void closeStores() {
    opened.forEach(Store::close);
  }

  @Test
  void anUnknownJournalIsEmptyAndStaysUnlisted() {
    assertThat(store.read("a", 1, 1_000)).isEmpty();
    assertThat(store.getBlobs("a", List.of("k"))).isEmpty();
    assertThat(store.blobKeys("a")).isEmpty();
    store.deleteBlobs("a", List.of("k"));
    store.overwrite("a", Map.of());
    store.putBlobs("a", Map.of());
    store.appendAll("a", 1, List.of());
    store.deleteBlobs("a", List.of());
    assertThat(store.getBlobs("a", List.of())).isEmpty();
    store.scrub();

    assertThat(store.journals("")).isEmpty();
  }

  @Test
  void aReadReturnsAsManyCommitsAsAskedForInOrder() {
    List<byte[]> commits = IntStream.range(0, 40).mapToObj(i -> noise(i, 1 + i)).toList();
    for (int i = 0; i < commits.size(); i++) {
      assertThat(store.append("a", i + 1, commits.get(i))).isTrue();
    }

    assertThat(store.read("a", 1, 100_000)).containsExactlyElementsOf(commits);
    assertThat(store.read("a", 9, 23)).containsExactlyElementsOf(commits.subList(8, 31));
    assertThat(store.read("a", 40, 1)).containsExactly(commits.get(39));
    assertThat(store.read("a", 41, 1_000)).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 100_000})
  void aTakenSlotAcceptsOnlyARepeatOfItsPayload(int length) {
    store.append("a", 1, noise(1, length));

    assertThat(anotherInstance().append("a", 1, noise(1, length))).isTrue();
    assertThat(store.append("a", 1, noise(2, length))).isFalse();
    assertThat(store.append("a", 1, noise(1, length + 1))).isFalse();
    assertThat(store.read("a", 1, 5)).containsExactly(noise(1, length));
  }

  @ParameterizedTest
  @ValueSource(ints = {20, 160_000})
  void racingAppendsHaveOneWinnerWhosePayloadIsWhole(int length) throws Exception {
    List<Store> writers = List.of(store, anotherInstance(), anotherInstance());
    for (int round = 1; round <= 6; round++) {
      int slot = round;
      List<Boolean> won =
          race(6, i -> writers.get(i % 3).append("a", slot, noise(slot * 10 + i, length)));

      assertThat(won).containsOnlyOnce(true);
      assertThat(store.read("a", slot, 5))
          .containsExactly(noise(slot * 10 + won.indexOf(true), length));
    }
  }

  @Test
  void racingAppendsAfterOnePositionHaveOneWinner() throws Exception {
    List<Store> writers = List.of(store, anotherInstance(), anotherInstance());
    byte[] last = noise(0, 20);
    store.append("a", 1, last);
    for (int round = 2; round <= 12; round++) {
      int slot = round;
      Position after = position(slot - 1, last);
      List<Boolean> won =
          race(6, i -> writers.get(i % 3).append("a", after, noise(slot * 10 + i, 20)));

      assertThat(won).containsOnlyOnce(true);
      last = noise(slot * 10 + won.indexOf(true), 20);
      assertThat(store.read("a", slot, 5)).containsExactly(last);
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 20})
  void aHoleReadsAsEmptySlotsAndHidesNeitherLaterCommitsNorTheJournal(int width) {
    IntStream.rangeClosed(width + 1, 32).forEach(slot -> store.append("a", slot, noise(slot, 9)));

    List<byte[]> page = store.read("a", 1, 1_000);

    assertThat(page).hasSize(32).endsWith(noise(32, 9));
    assertThat(page.subList(0, width)).containsOnly(new byte[0]);
    assertThat(store.journals("")).containsExactly("a");
  }

  @Test
  void aPageThatEndsInAHoleIsFull() {
    store.append("a", 1, noise(1, 9));
    store.append("a", 5, noise(5, 9));

    assertThat(store.read("a", 1, 3)).containsExactly(noise(1, 9), HOLE, HOLE);
    assertThat(store.read("a", 2, 2)).containsExactly(HOLE, HOLE);
    assertThat(store.read("a", position(1, noise(1, 9)), 9).orElseThrow())
        .containsExactly(HOLE, HOLE, HOLE, noise(5, 9));
  }

  @Test
  void aHoleCanBeFilledWithoutHidingWhatFollows() {
    store.append("a", 4, noise(4, 9));
    assertThat(store.read("a", position(3, noise(3, 9)), 9)).isEmpty();
    store.overwrite("a", Map.of(1L, bytes("x")));

    assertThat(store.append("a", 1, noise(1, 9))).isTrue();
    store.appendAll("a", 2, List.of(noise(2, 9)));

    assertThat(store.read("a", 1, 9)).containsExactly(noise(1, 9), noise(2, 9), HOLE, noise(4, 9));
  }

  @ParameterizedTest
  @ValueSource(ints = {10, 100_000})
  void aPositionIsReadAndAppendedAfterOnlyWhileItsCommitIsThere(int length) {
    store.append("a", 1, noise(1, length));
    Position first = Position.of(1, noise(1, length)).orElseThrow();
    Position forked = new Position(1, first.stamp() + 1);
    Position lost = new Position(2, first.stamp());

    assertThat(store.read("a", first, 9).orElseThrow()).isEmpty();
    for (Position gone : List.of(forked, lost)) {
      assertThat(store.read("a", gone, 9)).isEmpty();
      assertThat(store.append("a", gone, noise(2, length))).isFalse();
    }
    assertThat(store.read("a", 1, 9)).hasSize(1);

    assertThat(store.append("a", first, noise(2, length))).isTrue();
    assertThat(store.append("a", first, noise(2, length))).isTrue();
    assertThat(store.append("a", first, noise(3, length))).isFalse();
    IntStream.rangeClosed(3, 30).forEach(slot -> store.append("a", slot, noise(slot, 9)));
    assertThat(store.read("a", first, 1_000).orElseThrow())
        .hasSize(29)
        .startsWith(noise(2, length));
    assertThat(store.read("a", first, 12).orElseThrow()).hasSize(12).endsWith(noise(13, 9));
  }

  @Test
  void aPositionOutlivesAnOverwriteThatKeepsItsStampAndNoOther() {
    byte[] commit = noise(1, 200);
    Position first = position(1, commit);
    store.append("a", 1, commit);

    store.overwrite("a", Map.of(1L, Arrays.copyOf(commit, 5)));
    assertThat(store.append("a", first, noise(2, 9))).isTrue();
    assertThat(store.read("a", first, 9).orElseThrow()).containsExactly(noise(2, 9));

    for (byte[] other : List.of(noise(3, 200), Arrays.copyOf(commit, 4))) {
      store.overwrite("a", Map.of(1L, other));
      assertThat(store.read("a", first, 9)).isEmpty();
    }
  }

  @Test
  void anInstanceThatHasReadSeesEveryLaterWriteOfAnother() {
    Store other = anotherInstance();
    store.append("a", 1, noise(1, 9));
    store.putBlobs("a", Map.of("old", bytes("v")));
    assertThat(store.read("a", 1, 9)).hasSize(1);
    assertThat(store.getBlobs("a", List.of("old", "new"))).containsOnlyKeys("old");
    assertThat(store.journals("")).containsExactly("a");

    other.append("a", 2, noise(2, 9));
    other.overwrite("a", Map.of(1L, bytes("x")));
    other.deleteBlobs("a", List.of("old"));
    other.putBlobs("a", Map.of("new", bytes("v")));
    other.append("b", 1, bytes("x"));
    other.close();

    assertThat(store.read("a", 1, 9)).containsExactly(bytes("x"), noise(2, 9));
    assertThat(store.getBlobs("a", List.of("old", "new"))).containsOnlyKeys("new");
    assertThat(store.journals("")).containsExactly("a", "b");
  }

  @Test
  void appendingInBulkFillsTheFreeSlotsInOrder() {
    List<byte[]> commits = IntStream.range(0, 1_100).mapToObj(i -> noise(i, 8)).toList();
    store.append("a", 1, bytes("taken"));

    store.appendAll("a", 1, commits);

    assertThat(store.read("a", 1, 1)).containsExactly(bytes("taken"));
    assertThat(store.read("a", 2, 1_000).toArray()).isEqualTo(commits.subList(1, 1_001).toArray());
    assertThat(store.read("a", 1_002, 1_000)).hasSize(99);
  }

  @Test
  void payloadsOfAnySizeComeBackEqual() {
    List<byte[]> payloads = new ArrayList<>();
    Map<String, byte[]> blobs = new HashMap<>();
    for (int length : new int[] {1, 3_072, 3_073, 73_727, 73_728, 73_729, 147_456, 3 << 20}) {
      payloads.add(noise(length, length));
      blobs.put("k" + length, noise(-length, length));
      store.append("a", payloads.size(), noise(length, length));
    }
    store.putBlobs("a", blobs);

    assertThat(store.read("a", 1, 100)).containsExactlyElementsOf(payloads);
    assertThat(store.getBlobs("a", blobs.keySet())).containsExactlyInAnyOrderEntriesOf(blobs);
    assertThat(store.blobKeys("a")).containsExactlyInAnyOrderElementsOf(blobs.keySet());
  }

  /** Many servers and drivers stop at 16 MiB, which one message with an image can pass. */
  @Test
  void seventeenMebibytesFitInACommitAndInABlob() {
    byte[] large = noise(1, 17 << 20);

    store.append("a", 1, large);
    store.putBlobs("a", Map.of("k", large));

    // Unlike a failed comparison of the arrays, this prints only where they differ.
    assertThat(Arrays.mismatch(store.read("a", 1, 1).get(0), large)).isEqualTo(-1);
    assertThat(store.getBlobs("a", List.of("k")))
        .hasEntrySatisfying("k", blob -> assertThat(Arrays.mismatch(blob, large)).isEqualTo(-1));
  }

  @Test
  void overwritingReplacesOnlyTheNamedSlotsAndKeepsThemTaken() {
    store.append("a", 1, noise(1, 150_000));
    store.append("a", 2, bytes("kept"));
    store.append("a", 3, bytes("small"));
    store.append("b", 1, bytes("other"));

    for (int repeat = 0; repeat < 2; repeat++) {
      store.overwrite("a", Map.of(1L, bytes("x"), 3L, noise(3, 150_000)));
    }

    assertThat(store.append("a", 1, noise(1, 150_000))).isFalse();
    assertThat(store.read("a", 1, 9)).containsExactly(bytes("x"), bytes("kept"), noise(3, 150_000));
    assertThat(store.read("b", 1, 9)).containsExactly(bytes("other"));
  }

  @Test
  void overwritingAFreeSlotLeavesItFree() {
    store.overwrite("a", Map.of(1L, bytes("x")));

    assertThat(store.read("a", 1, 9)).isEmpty();
    assertThat(store.journals("")).isEmpty();
  }

  @Test
  void aReaderSeesAWholePayloadWhileOthersOverwriteIt() throws Exception {
    List<byte[]> versions = IntStream.range(0, 13).mapToObj(i -> noise(i, 140_000 - i)).toList();
    store.append("a", 1, versions.get(0));
    List<Store> racers = List.of(store, anotherInstance(), anotherInstance());

    race(
        3,
        i -> {
          for (int step = 1; step <= 6; step++) {
            if (i < 2) {
              racers.get(i).overwrite("a", Map.of(1L, versions.get(6 * i + step)));
            }
            assertThat(racers.get(i).read("a", 1, 2)).hasSize(1).isSubsetOf(versions);
          }
          return i;
        });
  }

  @ParameterizedTest
  @ValueSource(ints = {10, 150_000})
  void aBlobKeepsItsFirstValueUntilItIsDeleted(int length) {
    store.putBlobs("a", Map.of("k", noise(1, length)));
    store.putBlobs("a", Map.of("k", noise(2, 2 * length), "new", bytes("n")));
    assertThat(store.getBlobs("a", List.of("k", "k", "absent")))
        .containsExactly(Map.entry("k", noise(1, length)));

    store.deleteBlobs("a", List.of("k", "k", "absent"));
    assertThat(store.blobKeys("a")).containsExactly("new");

    store.putBlobs("a", Map.of("k", noise(3, length)));
    assertThat(store.getBlobs("a", List.of("k")).get("k")).isEqualTo(noise(3, length));
  }

  @Test
  void blobsAreWrittenReadListedAndDeletedByTheThousand() {
    Map<String, byte[]> blobs = new HashMap<>();
    IntStream.range(0, 1_100).forEach(i -> blobs.put("v." + i, noise(i, 30)));
    store.putBlobs("a", blobs);

    assertThat(store.getBlobs("a", blobs.keySet())).hasSize(1_100).containsAllEntriesOf(blobs);
    assertThat(store.blobKeys("a")).hasSize(1_100).hasSameElementsAs(blobs.keySet());

    store.deleteBlobs("a", blobs.keySet());
    assertThat(store.blobKeys("a")).isEmpty();
  }

  @Test
  void journalsWithSimilarNamesShareNothing() {
    String longest = "z".repeat(48);
    List<String> names = List.of("u", "u-1", "u.1", "u1", "u10", longest);
    for (String name : names) {
      store.append(name, 1, bytes(name));
      store.putBlobs(name, Map.of("1", bytes(name), longest, noise(1, 80_000)));
    }
    store.putBlobs("u2", Map.of("1", bytes("no commit")));
    store.deleteBlobs("u", List.of("1"));

    assertThat(store.journals("")).isEqualTo(names);
    assertThat(store.journals("u1")).containsExactly("u1", "u10");
    assertThat(store.journals("u.")).containsExactly("u.1");
    assertThat(store.journals("u", "", 2)).containsExactly("u", "u-1");
    assertThat(store.journals("u", "u.1", 9)).containsExactly("u1", "u10");
    assertThat(store.journals("", "u1~", 9)).containsExactly(longest);
    for (String name : names.subList(1, names.size())) {
      assertThat(store.read(name, 1, 20)).containsExactly(bytes(name));
      assertThat(store.getBlobs(name, List.of("1")).get("1")).isEqualTo(bytes(name));
    }
  }

  @Test
  void aBlobsKeyDoesNotRunIntoItsJournalsName() {
    store.putBlobs("a", Map.of("b.c", bytes("1"), "b-c", bytes("2"), "bc", bytes("3")));

    for (String journal : List.of("a.b", "a-b", "ab")) {
      assertThat(store.getBlobs(journal, List.of("c"))).isEmpty();
      assertThat(store.blobKeys(journal)).isEmpty();
    }
  }

  @Test
  void journalsAreListedPageByPageInTheOrderOfTheirCharacters() {
    List<String> names =
        IntStream.range(0, 30).mapToObj(i -> "m" + "-.0a".charAt(i % 4) + 7 * i).toList();
    Stream.concat(names.stream(), Stream.of("l", "n"))
        .forEach(name -> store.append(name, 1, bytes("x")));
    List<String> sorted = names.stream().sorted().toList();

    for (int start = 0; start <= 28; start += 7) {
      assertThat(store.journals("m", start == 0 ? "a" : sorted.get(start - 1), 7))
          .isEqualTo(sorted.subList(start, Math.min(start + 7, 30)));
    }
    assertThat(store.journals("m", "m~", 7)).isEmpty();
    assertThat(store.journals("m", "z", 7)).isEmpty();
    assertThat(store.journals("l", "l", 7)).isEmpty();
    assertThat(store.journals("l", "", Integer.MAX_VALUE)).containsExactly("l");
  }

  @Test
  void writesOutliveAScrubAndTheirInstance() {
    store.append("a", 1, bytes("one"));
    store.putBlobs("a", Map.of("k", bytes("v")));
    store.scrub();
    store.close();
    store.close();

    Store reopened = anotherInstance();
    assertThat(reopened.read("a", 1, 9)).containsExactly(bytes("one"));
    assertThat(reopened.blobKeys("a")).containsExactly("k");
  }

  @Test
  void instancesCanStartTogetherOnAnEmptyStore() throws Exception {
    instances = freshStore();

    assertThat(race(6, i -> anotherInstance().append("j" + i, 1, bytes("x")))).containsOnly(true);
    assertThat(anotherInstance().journals("j")).hasSize(6);
  }

  @Test
  void itSaysWhereItIs() {
    assertThat(store.location()).isNotBlank();
  }

  @Test
  void aMemoryRecallsItsEpisodesAndFactsAfterARestart() {
    try (Engram memory = memory()) {
      memory.record(ANN, "The kayak is green.", "Noted.");
      memory.facts(ANN).put("plan", "Pro");
    }

    try (Engram memory = memory()) {
      assertThat(memory.recall(ANN, "kayak").asPrompt()).contains("green");
      assertThat(memory.facts(ANN).get("plan").map(SemanticFact::value)).contains("Pro");
      assertThat(memory.recall(BOB, "kayak").asPrompt()).isEmpty();
    }
  }

  @Test
  void twoMemoriesThatWriteToOneUserAtOnceKeepEveryWrite() throws Exception {
    try (Engram one = memory();
        Engram two = memory()) {
      race(
          2,
          i -> {
            for (int note = 0; note < 5; note++) {
              (i == 0 ? one : two).record(ANN, EpisodeDraft.event("Note " + note + " of " + i));
            }
            return i;
          });

      assertThat(one.episodes(ANN).count()).isEqualTo(10);
      assertThat(two.episodes(ANN).count()).isEqualTo(10);
    }
  }

  @Test
  void whatOneMemoryErasesIsGoneFromAnotherAndFromTheStore() {
    try (Engram one = memory();
        Engram two = memory()) {
      one.record(ANN, EpisodeDraft.event("A kayak").id("k"), EpisodeDraft.event("A cello"));
      one.record(BOB, EpisodeDraft.event("A tandem"));
      assertThat(two.recall(ANN, "kayak").asPrompt()).contains("kayak");
      assertThat(storedText()).contains("kayak", "cello", "tandem");

      one.erase(ANN, "k");
      assertThat(two.recall(ANN, "kayak").asPrompt()).doesNotContain("kayak");
      assertThat(storedText()).doesNotContain("kayak").contains("cello");

      two.eraseOwner(ANN);
      assertThat(one.episodes(ANN).count()).isZero();
      assertThat(storedText()).doesNotContain("cello").contains("tandem");
    }
  }

  private Engram memory() {
    return Engram.builder().store(anotherInstance()).keywordOnly().build();
  }

  private String storedText() {
    List<byte[]> payloads = new ArrayList<>();
    for (String journal : store.journals("")) {
      payloads.addAll(store.read(journal, 1, 1_000));
      payloads.addAll(store.getBlobs(journal, store.blobKeys(journal)).values());
    }
    return payloads.stream().map(payload -> new String(payload, ISO_8859_1)).collect(joining("\n"));
  }

  private static Position position(long sequence, byte[] payload) {
    return Position.of(sequence, payload).orElseThrow();
  }

  private static byte[] bytes(String text) {
    return text.getBytes(UTF_8);
  }

  private static byte[] noise(int seed, int length) {
    byte[] bytes = new byte[length];
    new Random(seed).nextBytes(bytes);
    return bytes;
  }

  /** Starts threads at the same moment, and returns each one's result by its number. */
  private static <T> List<T> race(int runners, IntFunction<T> runner) throws Exception {
    CyclicBarrier start = new CyclicBarrier(runners);
    IntFunction<Callable<T>> task =
        number ->
            () -> {
              start.await();
              return runner.apply(number);
            };
    ExecutorService threads = Executors.newFixedThreadPool(runners);
    try {
      List<T> results = new ArrayList<>();
      for (Future<T> result :
          threads.invokeAll(
              IntStream.range(0, runners).mapToObj(task).toList(), 2, TimeUnit.MINUTES)) {
        results.add(result.get());
      }
      return results;
    } finally {
      threads.shutdownNow();
    }
  }
}

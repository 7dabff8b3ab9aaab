package dev.engram4j.redis;

import static dev.engram4j.testing.Patiently.await;
import static dev.engram4j.testing.Patiently.retry;
import static dev.engram4j.testing.TestStore.PATIENT;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.engram4j.Engram;
import dev.engram4j.EngramException;
import dev.engram4j.EpisodeDraft;
import dev.engram4j.MemoryScope;
import dev.engram4j.spi.store.Position;
import dev.engram4j.spi.store.Store;
import dev.engram4j.spi.store.StoreOptions;
import dev.engram4j.testing.Ports;
import dev.engram4j.testing.Races;
import dev.engram4j.testing.Relay;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Stream;
import org.assertj.core.api.AbstractThrowableAssert;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.args.ClientPauseMode;

/** The store on servers that are locked down, badly set up, full, restarted or out of reach. */
class RedisServerTest {

  private static final StoreOptions HASTY = PATIENT.timeout(Duration.ofSeconds(2));
  private static final byte[] COMMIT = "a commit".getBytes(UTF_8);
  private static final Position FIRST = Position.of(1, COMMIT).orElseThrow();
  private static final MemoryScope ANN = MemoryScope.user("ann");

  @TempDir Path folder;
  private RedisServer server;
  private final List<Store> opened = new ArrayList<>();

  @BeforeEach
  void prepare() throws IOException {
    server = new RedisServer(folder);
  }

  @AfterEach
  void stop() {
    opened.forEach(Store::close);
    if (server != null) {
      server.close();
    }
  }

  @Test
  void aWarmReadAndAnAppendAreOneRequestEach() throws IOException {
    Store store = withOneCommit(server.start());
    long before = repliesSent();
    long costOfAsking = repliesSent() - before;
    before = repliesSent();

    assertThat(store.append("a", FIRST, COMMIT)).isTrue();
    assertThat(store.read("a", FIRST, 1_000).orElseThrow()).hasSize(1);

    assertThat(repliesSent() - before - costOfAsking).isEqualTo(2);
  }

  @Test
  void theLargestPayloadFits() throws IOException {
    Store store = open(server.start(), PATIENT);
    byte[] largest = new byte[64 << 20];
    new Random(1).nextBytes(largest);

    assertThat(store.append("a", 1, largest)).isTrue();

    assertThat(Arrays.mismatch(store.read("a", 1, 1).get(0), largest)).isEqualTo(-1);
  }

  @Test
  void theManualsUserCanDoEverythingInItsOwnDatabase() throws IOException {
    String rules =
        Files.readAllLines(Path.of("../..", "docs", "redis.md")).stream()
            .filter(line -> line.startsWith("ACL SETUSER"))
            .findFirst()
            .orElseThrow();
    server.start(rules.replace("ACL SETUSER", "user").replace("PASSWORD", "s3cret"));
    Store store = open("redis://app@127.0.0.1:" + server.port + "/3", PATIENT.token("s3cret"));

    store.append("a", 1, COMMIT);
    store.overwrite("a", Map.of(1L, COMMIT));
    store.putBlobs("a", Map.of("k", COMMIT, "gone", COMMIT));
    store.deleteBlobs("a", List.of("gone"));

    assertThat(store.read("a", 1, 9)).containsExactly(COMMIT);
    assertThat(store.getBlobs("a", store.blobKeys("a"))).containsOnlyKeys("k");
    assertThat(server.<String>admin(jedis -> jedis.info("keyspace")))
        .contains("db3:keys=3")
        .doesNotContain("db0");
  }

  @Test
  void aWrongOrMissingPasswordIsPermanentAndTheRightOneWorks() throws IOException {
    String location = server.start("requirepass right");

    assertFails(false, () -> open(location, PATIENT)).hasMessageContaining("password");
    assertFails(false, () -> open(location, PATIENT.token("s3cret")))
        .hasMessageContaining("WRONGPASS");
    assertThat(open(location.replace("//", "//:right@"), PATIENT).location())
        .doesNotContain("right");
  }

  @Test
  void aServerThatEchoesAnUnknownCommandDoesNotLeakThePassword() throws IOException {
    String location = server.start("rename-command AUTH ''");

    assertFails(false, () -> open(location, PATIENT.token("s3cret")))
        .hasMessageContaining("unknown command");
  }

  @Test
  void aDatabaseThatDoesNotExistOrAForeignKeyIsPermanent() throws IOException {
    String location = server.start();
    server.admin(jedis -> jedis.set("engram4j:journals", "someone else's"));

    assertFails(false, () -> open(location + "/99", PATIENT)).hasMessageContaining("DB index");
    assertFails(false, () -> open(location, PATIENT)).hasMessageContaining("WRONGTYPE");
  }

  @Test
  void aClusterIsRefused() throws IOException {
    String location = server.start("cluster-enabled yes", "cluster-port " + Ports.free());

    assertFails(false, () -> open(location, PATIENT)).hasMessageContaining("cluster mode");
  }

  @ParameterizedTest
  @CsvSource({
    "maxmemory, 1, 0, OOM",
    "min-replicas-to-write, 1, 0, NOREPLICAS",
  })
  void aServerThatTakesNoWritesIsStillReadAndLaterWritten(
      String setting, String bad, String good, String code) throws IOException {
    Store store = withOneCommit(server.start());
    server.set(setting, bad);

    assertFails(true, () -> store.append("b", 1, COMMIT)).hasMessageContaining(code);
    assertFails(true, () -> store.putBlobs("a", Map.of("k", COMMIT))).hasMessageContaining(code);
    assertThat(store.read("a", 1, 9)).containsExactly(COMMIT);
    assertThat(store.journals("")).containsExactly("a");

    server.set(setting, good);
    assertThat(store.append("b", 1, COMMIT)).isTrue();
  }

  @Test
  void aDemotedPrimaryFailsAsRetryableUntilItIsPromoted(@TempDir Path otherFolder)
      throws IOException {
    String location = server.start();
    Store store = withOneCommit(location);
    try (RedisServer primary = new RedisServer(otherFolder)) {
      primary.start();
      server.admin(jedis -> jedis.replicaof("127.0.0.1", primary.port));

      assertFails(true, () -> store.append("b", 1, COMMIT)).hasMessageContaining("READONLY");
      assertFails(true, () -> open(location, PATIENT)).hasMessageContaining("is a replica");

      server.admin(Jedis::replicaofNoOne);
      assertThat(store.append("b", 1, COMMIT)).isTrue();
    }
  }

  @Test
  void aServerThatIsDownOrLoadingFailsAsRetryable() throws IOException {
    Store store = withOneCommit(server.start());
    store.appendAll("a", 2, Collections.nCopies(20_000, COMMIT));
    server.kill();

    assertFails(true, () -> store.read("a", 1, 9)).hasMessageContaining("Could not reach");

    server.startUntil("Server initialized", "key-load-delay 1000");
    await()
        .untilAsserted(
            () -> assertFails(true, () -> store.read("a", 1, 9)).hasMessageContaining("LOADING"));
  }

  @Test
  void theFirstCallAfterARestartSucceedsThoughEveryConnectionIsDead() throws Exception {
    Store store = withOneCommit(server.start());
    server.admin(jedis -> jedis.clientPause(300, ClientPauseMode.WRITE));
    Races.run(8, i -> store.append("j" + i, 1, COMMIT));
    server.kill();
    server.start();

    assertThat(store.append("a", FIRST, COMMIT)).isTrue();
    assertThat(store.journals("")).hasSize(9);
  }

  @Test
  void whenConnectionsGoSilentOnlyTheFirstCallTimesOut() throws Exception {
    try (Relay network = new Relay(server.start())) {
      Store store = retry(() -> open(network.location(), HASTY));
      server.admin(jedis -> jedis.clientPause(300, ClientPauseMode.WRITE));
      Races.run(4, i -> retry(() -> store.append("j" + i, 1, COMMIT)));
      network.breakOpenConnections(Relay.Fate.DROPPED);

      assertFails(true, () -> store.journals("")).hasMessageContaining("timeout of 2000 ms");
      assertThat(store.journals("")).hasSize(4);

      network.goSilent();
      Races.run(
          12, i -> assertFails(true, () -> store.journals("")).hasMessageContaining("timeout"));
    }
  }

  @Test
  void aLargeWriteToAServerThatHasStoppedReadingTimesOut() throws Exception {
    String location = server.start();
    Store store = retry(() -> open(location, HASTY));
    server.freeze();

    assertFails(true, () -> store.append("a", 1, new byte[32 << 20]))
        .hasMessageContaining("timeout");
  }

  @Test
  void closingReleasesTheConnectionsAndRefusesCalls() throws IOException {
    try (Relay network = new Relay(server.start())) {
      Store store = withOneCommit(network.location());
      assertThat(network.openConnections()).isOne();

      store.close();

      await().until(() -> network.openConnections() == 0);
      assertFails(false, () -> store.read("a", 1, 9)).hasMessageContaining("is closed");
    }
  }

  @Test
  void erasedTextStaysInTheAppendOnlyFileUntilThatIsRewritten() throws IOException {
    String location = server.start("rdbcompression no");
    try (Engram memory = Engram.builder().store(location).keywordOnly().build()) {
      memory.record(ANN, EpisodeDraft.event("A kayak").id("k"), EpisodeDraft.event("A cello"));
      memory.erase(ANN, "k");
    }
    assertThat(appendOnlyFiles()).contains("kayak");

    server.admin(Jedis::bgrewriteaof);

    await()
        .ignoreExceptions()
        .untilAsserted(
            () -> assertThat(appendOnlyFiles()).doesNotContain("kayak").contains("cello"));
  }

  private Store open(String location, StoreOptions options) {
    Store store = new RedisStoreProvider().open(location, options);
    opened.add(store);
    return store;
  }

  private Store withOneCommit(String location) {
    Store store = open(location, PATIENT);
    store.append("a", 1, COMMIT);
    return store;
  }

  private static AbstractThrowableAssert<?, EngramException> assertFails(
      boolean retryable, ThrowingCallable call) {
    EngramException failure = catchThrowableOfType(EngramException.class, call);
    assertThat(failure).isNotNull();
    assertThat(failure.isRetryable()).as("%s is retryable", failure).isEqualTo(retryable);
    for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
      assertThat(cause.toString()).doesNotContain("s3cret");
    }
    return assertThat(failure);
  }

  /** Returns how often the server has written to a client. */
  private long repliesSent() {
    return server
        .<String>admin(jedis -> jedis.info("stats"))
        .lines()
        .filter(line -> line.startsWith("total_writes_processed:"))
        .mapToLong(line -> Long.parseLong(line.substring(line.indexOf(':') + 1)))
        .sum();
  }

  private String appendOnlyFiles() throws IOException {
    StringBuilder text = new StringBuilder();
    try (Stream<Path> files = Files.list(folder.resolve("appendonlydir"))) {
      for (Path file : files.toList()) {
        text.append(Files.readString(file, ISO_8859_1));
      }
    }
    return text.toString();
  }
}

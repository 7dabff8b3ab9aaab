package dev.engram4j.redis;

import static dev.engram4j.testing.Patiently.await;
import static dev.engram4j.testing.TestStore.PATIENT;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.engram4j.Engram;
import dev.engram4j.EngramException;
import dev.engram4j.EpisodeDraft;
import dev.engram4j.MemoryScope;
import dev.engram4j.Tally;
import dev.engram4j.admin.ProgressListener;
import dev.engram4j.spi.store.Position;
import dev.engram4j.spi.store.Store;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import redis.clients.jedis.Jedis;

/**
 * Real servers that would lose memory: refused, or else accepted and then evicting, full or killed.
 */
class RedisSafetyTest {
  private static final MemoryScope ANN = MemoryScope.user("ann").tenant("acme");
  private static final MemoryScope BOB = MemoryScope.user("bob").tenant("acme");

  @TempDir Path folder;
  private RedisServer server;

  @BeforeEach
  void prepare() throws IOException {
    server = new RedisServer(folder);
  }

  @AfterEach
  void stop() {
    if (server != null) {
      server.close();
    }
  }

  @ParameterizedTest
  @CsvSource({
    "appendonly no, appendonly, Set appendonly yes",
    "appendfsync everysec, appendfsync, Set appendfsync always",
    "no-appendfsync-on-rewrite yes, no-appendfsync-on-rewrite, Set no-appendfsync-on-rewrite no",
    "maxmemory-policy allkeys-lru, maxmemory-policy, Set maxmemory-policy noeviction",
    "rename-command CONFIG off, appendfsync, does not tell"
  })
  void aSettingThatCanLoseMemoryIsRefusedUnlessAcceptedByName(
      String setting, String name, String remedy) throws IOException {
    String location = server.start(setting);

    assertThatThrownBy(() -> open(location + "?accept=other"))
        .hasMessageContainingAll(remedy, "accept=" + name + " ")
        .isInstanceOfSatisfying(EngramException.class, e -> assertThat(e.isRetryable()).isFalse());
    try (Engram memory = open(location + "?accept=" + name + "&prefix=app")) {
      memory.record(ANN, "The kayak is red.", "Noted.");
      assertThat(memory.eraseOwner(ANN).episodes()).isEqualTo(2);
    }
  }

  @Test
  void theServerOfTheComposeFileIsAccepted() throws IOException {
    String command =
        Files.readAllLines(Path.of("../..", "compose.yaml")).stream()
            .filter(line -> line.contains("command: redis-server"))
            .findFirst()
            .orElseThrow();
    Stream<String> stock = Stream.of("appendonly no", "appendfsync everysec");

    String location =
        server.start(
            Stream.concat(stock, Stream.of(command.split(" --", -1)).skip(1))
                .toArray(String[]::new));

    try (Engram memory = open(location)) {
      assertThat(memory.episodes(ANN).count()).isZero();
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void anEvictedListOfOwnersHidesNobodyFromAnErasure(boolean purges) throws IOException {
    try (Engram memory =
        open(server.start("maxmemory-policy allkeys-lru") + "?accept=maxmemory-policy")) {
      memory.record(ANN, "The kayak is red.", "Noted.");
      server.admin(jedis -> jedis.del("engram4j:journals"));
      // This starts a new list, with one name.
      memory.record(BOB, "The cello is old.", "Noted.");

      Tally erased =
          purges
              ? memory.admin().purge(Instant.MAX, ProgressListener.NONE)
              : memory.eraseTenant("acme");

      assertThat(erased.episodes()).isEqualTo(4);
      assertThat(everything()).doesNotContain("kayak", "cello");
    }
  }

  @Test
  void aFullServerCanBePurgedAndIsThenWrittenAgain() throws IOException {
    String location = server.start();
    try (Engram memory = open(location)) {
      for (int i = 0; i < 40; i++) {
        memory.record(i % 2 == 0 ? ANN : BOB, EpisodeDraft.event("kayak ".repeat(20_000) + i));
      }
    }
    server.set("maxmemory", "4mb");

    try (Engram memory = open(location)) {
      assertThatThrownBy(() -> memory.record(ANN, "Hello.", "Hi.")).hasMessageContaining("OOM");
      assertThat(memory.admin().purge(Instant.now(), ProgressListener.NONE).episodes())
          .isEqualTo(40);
      memory.record(ANN, "Hello.", "Hi.");
    }
    assertThat(everything()).doesNotContain("kayak");
  }

  @Test
  void afterAKillWithoutALogAnErasedOwnerStaysErased() throws IOException {
    try (Engram memory =
        open(server.start("appendonly no", "rdbcompression no") + "?accept=appendonly")) {
      memory.record(ANN, "The kayak is red.", "Noted.");
      server.admin(Jedis::save);
      assertThat(Files.readString(folder.resolve("dump.rdb"), ISO_8859_1)).contains("kayak");
      memory.eraseOwner(ANN);

      server.kill();
      server.start("appendonly no");

      // No call has failed, and none asks for that owner.
      await().untilAsserted(() -> assertThat(everything()).doesNotContain("kayak"));
      assertThat(memory.episodes(ANN).count()).isZero();
    }
  }

  @Test
  void afterAnEmptyRestartTheManifestIsWrittenAgain() throws IOException {
    try (Engram memory = open(server.start("appendonly no") + "?accept=appendonly")) {
      server.kill();
      server.start("appendonly no");

      memory.record(ANN, "The kayak is red.", "Noted.");

      assertThat(memory.admin().maintenance().verify(ProgressListener.NONE).problems()).isEmpty();
    }
  }

  @Test
  void anErasureWaitsForReplicasAndNoOtherWriteDoes(@TempDir Path otherFolder) throws Exception {
    String location = server.start("repl-diskless-sync-delay 0");
    try (RedisServer replica = new RedisServer(otherFolder);
        Engram memory =
            Engram.builder()
                .store(location)
                .storeTimeout(Duration.ofSeconds(4))
                .keywordOnly()
                .build()) {
      replica.start("replicaof 127.0.0.1 " + server.port);
      await()
          .until(() -> server.admin(jedis -> jedis.info("replication")).contains("state=online"));
      memory.record(ANN, "The kayak is red.", "Noted.");
      await().ignoreExceptions().until(() -> memory.eraseOwner(ANN) != null);

      replica.freeze();

      memory.record(BOB, "The cello is old.", "Noted.");
      assertThatThrownBy(() -> memory.eraseOwner(BOB))
          .hasMessageContaining("a replica has not confirmed");
    }
  }

  @Test
  void noReplyIsMuchLargerThanItsLargestValue() throws IOException {
    // The server closes a connection whose reply is past this limit.
    String location = server.start("client-output-buffer-limit normal 12mb 0 0");
    byte[] large = new byte[2 << 20];
    Arrays.fill(large, (byte) 7);
    try (Store store = new RedisStoreProvider().open(location, PATIENT)) {
      List<String> keys = IntStream.range(0, 20).mapToObj(i -> "k" + i).toList();
      store.appendAll("a", 1, Collections.nCopies(20, large));
      store.putBlobs("a", keys.stream().collect(toMap(key -> key, key -> large)));

      assertThat(store.read("a", 1, 1_000)).hasSize(20).allMatch(one -> Arrays.equals(one, large));
      assertThat(store.read("a", Position.of(3, large).orElseThrow(), 9).orElseThrow()).hasSize(9);
      assertThat(store.getBlobs("a", keys).keySet()).containsExactlyInAnyOrderElementsOf(keys);
    }
  }

  private static Engram open(String location) {
    return Engram.builder().store(location).storeTimeout(PATIENT.timeout()).keywordOnly().build();
  }

  private String everything() {
    return server.admin(
        jedis ->
            jedis.keys("*:commits").stream()
                .flatMap(key -> jedis.hvals(key.getBytes(UTF_8)).stream())
                .map(value -> new String(value, UTF_8))
                .collect(joining()));
  }
}

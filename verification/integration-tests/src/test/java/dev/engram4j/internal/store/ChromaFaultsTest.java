package dev.engram4j.internal.store;

import static dev.engram4j.internal.store.CoreStoreContract.PATIENT;
import static dev.engram4j.internal.store.CoreStoreContract.bytes;
import static dev.engram4j.internal.store.CoreStoreContract.noise;
import static dev.engram4j.testing.Patiently.retry;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.engram4j.EngramException;
import dev.engram4j.internal.store.ChromaProxy.Answer;
import dev.engram4j.internal.store.ChromaProxy.Call;
import dev.engram4j.spi.store.Store;
import dev.engram4j.testing.TestStore;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The real Chroma behind a proxy that misbehaves. */
class ChromaFaultsTest {
  private static final Answer REFUSAL = new Answer(400, "{\"error\":\"refused\"}");

  private ChromaProxy proxy;
  private ChromaBrowser browser;
  private Store direct;

  @BeforeEach
  void start(@TempDir Path folder) throws IOException {
    String location = TestStore.CHROMA.freshLocation(folder);
    direct = Stores.open(location, PATIENT);
    proxy = new ChromaProxy(location);
    browser = new ChromaBrowser(location);
  }

  @AfterEach
  void stop() {
    if (proxy != null) {
      proxy.close();
    }
  }

  private Store open() {
    return Stores.open(proxy.location(), PATIENT);
  }

  private Store openHasty() {
    return retry(() -> Stores.open(proxy.location(), PATIENT.timeout(Duration.ofSeconds(2))));
  }

  @Test
  void aServerThatSpeaksOnlyTheOldApiIsRefusedWithAdvice() {
    proxy.behave(call -> new Answer(404, "{\"detail\":\"Not Found\"}"));

    assertThatThrownBy(this::open).hasMessageContainingAll("API v2", "Chroma 1.0 or later");
  }

  @Test
  void anAbsentServerIsNamed() {
    proxy.close();

    assertThatThrownBy(this::open).hasMessageContainingAll(proxy.location(), "cannot be reached");
  }

  @Test
  void aLimitOfFiftyRecordsAndTheCloudsQuotasAreRespected() {
    proxy.behave(
        call -> {
          if (call.is("pre-flight-checks")) {
            return new Answer(200, "{\"max_batch_size\":50}");
          }
          return isWithinQuota(call.json()) ? call.forward() : REFUSAL;
        });
    Store store = open();
    String name = "n".repeat(48);
    Map<String, byte[]> blobs = new HashMap<>(Map.of(name, noise(0, 200_000)));
    IntStream.range(0, 120).forEach(i -> blobs.put("v" + i, noise(i, 10)));

    store.putBlobs(name, blobs);
    store.append(name, 1, noise(1, 200_000));
    store.overwrite(name, Map.of(1L, bytes("x")));

    assertThat(store.getBlobs(name, blobs.keySet())).containsAllEntriesOf(blobs);
    assertThat(store.read(name, 1, 1_000)).containsExactly(bytes("x"));
    assertThat(store.blobKeys(name)).hasSize(121);
    store.deleteBlobs(name, blobs.keySet());
    assertThat(store.blobKeys(name)).isEmpty();
  }

  private static boolean isWithinQuota(JsonNode request) {
    boolean within = request.path("ids").size() <= 50 && request.path("limit").asInt() <= 50;
    for (JsonNode id : request.path("ids")) {
      within &= id.asText().length() <= 128;
    }
    for (JsonNode metadata : request.path("metadatas")) {
      within &= metadata.size() <= 32;
      for (JsonNode value : metadata) {
        within &= value.asText().length() <= 4_096;
      }
    }
    return within;
  }

  @Test
  void answersThatAreSilentlyCutShortStillAddUp() {
    Map<String, byte[]> blobs = new HashMap<>();
    IntStream.range(0, 120).forEach(i -> blobs.put("v" + i, noise(i, 10)));
    direct.putBlobs("a", blobs);
    Store store = open();
    proxy.behave(
        call ->
            new Call(
                    call.exchange(),
                    call.upstream(),
                    ((ObjectNode) call.json()).put("limit", 50).toString())
                .forward());

    assertThat(store.getBlobs("a", blobs.keySet())).hasSize(120);
    assertThat(store.blobKeys("a")).hasSize(120);
  }

  @Test
  void aDeletionDuringAListingHidesNoOtherRecord() {
    Map<String, byte[]> blobs = new HashMap<>();
    IntStream.range(0, 310).forEach(i -> blobs.put("v" + i, bytes("x")));
    direct.putBlobs("a", blobs);
    List<String> keys = direct.blobKeys("a");
    Store store = open();
    proxy.behave(
        call -> {
          Answer answer = call.forward();
          direct.deleteBlobs("a", keys.subList(0, 3));
          return answer;
        });

    assertThat(store.blobKeys("a")).containsAll(keys.subList(3, 310));
  }

  @ParameterizedTest
  @ValueSource(ints = {500, 503})
  void aPassingErrorIsRetriedAndALastingOneIsReported(int status) {
    Store store = open();
    AtomicInteger calls = new AtomicInteger();
    proxy.behave(
        call -> calls.incrementAndGet() % 3 == 0 ? call.forward() : new Answer(status, "{}"));
    assertThat(store.append("a", 1, bytes("x"))).isTrue();

    calls.set(0);
    proxy.behave(call -> new Answer(status, "try " + calls.incrementAndGet()));
    assertThatThrownBy(() -> store.read("a", 1, 9))
        .hasMessageContaining("HTTP " + status + " try 6")
        .isInstanceOfSatisfying(EngramException.class, e -> assertThat(e.isRetryable()).isTrue());
  }

  @Test
  void aRateLimitIsWaitedOutHoweverManyAttemptsThatTakes() {
    Store store = open();
    AtomicInteger calls = new AtomicInteger();
    proxy.behave(call -> calls.incrementAndGet() > 7 ? call.forward() : new Answer(429, "{}"));

    assertThat(store.append("a", 1, bytes("x"))).isTrue();
  }

  @Test
  void aRateLimitThatOutlastsTheTimeoutIsReportedWithoutHammeringTheServer() {
    Store store = openHasty();
    AtomicInteger calls = new AtomicInteger();
    proxy.behave(call -> new Answer(429, "try " + calls.incrementAndGet()));

    assertThatThrownBy(() -> store.read("a", 1, 9))
        .hasMessageContaining("HTTP 429")
        .isInstanceOfSatisfying(EngramException.class, e -> assertThat(e.isRetryable()).isTrue());
    assertThat(calls).hasValueLessThanOrEqualTo(25);
  }

  @Test
  void aServerThatAsksForALongerPauseThanTheTimeoutIsNotAskedAgain() {
    Store store = open();
    AtomicInteger calls = new AtomicInteger();
    proxy.behave(
        call -> {
          call.exchange().getResponseHeaders().set("Retry-After", "3600");
          return new Answer(429, "try " + calls.incrementAndGet());
        });

    assertThatThrownBy(() -> store.read("a", 1, 9)).hasMessageContaining("HTTP 429 try 1)");
  }

  @ParameterizedTest
  @ValueSource(strings = {"{}", "<html>Sign in</html>", "{\"ids\":[\"c/a/1.0\"]}"})
  void aStrangeAnswerIsNotTakenForAnEmptyJournal(String body) {
    Store store = open();
    proxy.behave(call -> new Answer(200, body));

    assertThatThrownBy(() -> store.read("a", 1, 9)).hasMessageContaining("not answer as Chroma");
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aServerThatHangsBeforeOrAfterItsHeadersTimesOut(boolean sendsHeaders) {
    Store store = openHasty();
    proxy.behave(
        call -> {
          if (sendsHeaders) {
            call.exchange().sendResponseHeaders(200, 100);
            call.exchange().getResponseBody().write('{');
            call.exchange().getResponseBody().flush();
          }
          new CountDownLatch(1).await();
          return REFUSAL;
        });

    assertThatThrownBy(() -> store.read("a", 1, 9)).hasMessageContaining("within 2000 ms");
  }

  @Test
  void writesWhoseRepliesAreLostLandOnce() {
    Store store = open();
    AtomicInteger calls = new AtomicInteger();
    proxy.behave(
        call -> {
          Answer answer = call.forward();
          if (calls.incrementAndGet() % 2 == 1) {
            throw new IOException("The reply is lost");
          }
          return answer;
        });

    assertThat(store.append("a", 1, noise(1, 100_000))).isTrue();
    store.overwrite("a", Map.of(1L, noise(2, 100_000)));

    assertThat(direct.read("a", 1, 9)).containsExactly(noise(2, 100_000));
    assertThat(browser.journalIds()).hasSize(3);
  }

  @Test
  void whereverWritesAreCutOffValuesStayWholeAndErasureLeavesNoPart() {
    Store store = open();
    List<byte[]> versions = List.of(noise(1, 80_000), noise(2, 80_000));
    boolean wasCutOff = true;
    for (int allowed = 0; wasCutOff; allowed++) {
      String journal = "j" + allowed;
      AtomicInteger writes = new AtomicInteger(allowed);
      proxy.behave(
          call -> call.is("get") || writes.getAndDecrement() > 0 ? call.forward() : REFUSAL);
      wasCutOff =
          null
              != catchThrowable(
                  () -> {
                    store.putBlobs(journal, Map.of("k", versions.get(0)));
                    store.append(journal, 1, versions.get(0));
                    store.overwrite(journal, Map.of(1L, versions.get(1)));
                    store.deleteBlobs(journal, List.of("k"));
                  });
      assertThat(direct.read(journal, 1, 9)).isSubsetOf(versions);
      assertThat(direct.getBlobs(journal, List.of("k")).values()).isSubsetOf(versions);

      direct.append(journal, 1, bytes("marker"));
      direct.overwrite(journal, Map.of(1L, bytes("x")));
      direct.deleteBlobs(journal, direct.blobKeys(journal));

      assertThat(direct.read(journal, 1, 9)).containsExactly(bytes("x"));
      assertThat(browser.journalIds()).allMatch(id -> id.matches("c/j\\d+/1\\.\\d"));
    }
  }

  @Test
  void catchingUpCostsOneRequestByIdAndCarriesTheToken() {
    direct.append("a", 1, bytes("x"));
    Store store = Stores.open(proxy.location() + "&token=s3cret", PATIENT);
    Queue<Call> calls = new ConcurrentLinkedQueue<>();
    proxy.behave(
        call -> {
          calls.add(call);
          return call.forward();
        });

    assertThat(store.read("a", 1, 1_000)).hasSize(1);
    assertThat(store.read("a", 2, 1_000)).isEmpty();

    assertThat(calls).hasSize(2).noneMatch(call -> call.body().contains("where"));
    assertThat(calls.peek().exchange().getRequestHeaders().get("x-chroma-token"))
        .containsExactly("s3cret");
  }

  @Test
  void aRefusedTokenIsNotRepeatedInTheError() {
    proxy.behave(call -> new Answer(401, "unknown token s3cret"));

    assertThatThrownBy(() -> Stores.open(proxy.location() + "&token=s3cret", PATIENT))
        .hasMessageContainingAll("Check the token", "token=***")
        .hasMessageNotContaining("s3cret");
  }
}

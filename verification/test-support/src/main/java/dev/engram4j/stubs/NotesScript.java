package dev.engram4j.stubs;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatException;

import com.fasterxml.jackson.databind.JsonNode;
import dev.engram4j.Engram;
import dev.engram4j.MemoryScope;
import dev.engram4j.admin.ProgressListener;
import dev.engram4j.testing.Patiently;
import dev.engram4j.testing.Recorded;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.function.Consumer;

/**
 * What each framework's client must achieve against a {@link NotesStub}. The client makes one
 * attempt at a call, and chats with {@link #CHAT_MODEL} at {@link #TEMPERATURE}. The memory is told
 * to use {@link #CHEAP_MODEL}.
 */
public record NotesScript(NotesStub stub, Engram memory) {
  public static final MemoryScope ANN = MemoryScope.user("ann");
  public static final String CHAT_MODEL = "large";
  public static final String CHEAP_MODEL = "small";
  public static final double TEMPERATURE = 0.25;

  /** A timeout that a test can wait for. Any call may miss it, so every call is repeated. */
  public static final Duration SHORT_TIMEOUT = Duration.ofSeconds(2);

  private static final List<String> SAID =
      List.of("Ich wohne jetzt in Bremen.", "Meine Katze heißt Mio.", "Ich esse kein Fleisch.");

  /** Returns the notes in an export, as JSON. */
  public static String notesIn(String export) {
    return export
        .lines()
        .map(line -> StubServer.parse(line).path("notes").toString())
        .collect(joining());
  }

  /** Has Ann chat, and checks that the cheaper model takes notes, though not during a turn. */
  public void chat(Consumer<String> turn) throws IOException {
    SAID.forEach(turn);
    assertThat(stub.requests()).hasSameSizeAs(SAID).isEqualTo(stub.chats());

    memory.flush();
    assertThat(notes()).contains(SAID).contains(NotesStub.CUE);

    turn.accept("Was koche ich heute?");
    assertThat(stub.callsForNotes()).singleElement().satisfies(asksFor(CHEAP_MODEL));
    assertThat(stub.chats()).hasSize(SAID.size() + 1).allSatisfy(asksFor(CHAT_MODEL));
  }

  /** Fails a call in each way, and checks that its message is kept and gains its note. */
  public void meetEachFault() {
    List<Runnable> faults =
        List.of(stub::willHang, () -> stub.willLimitRate("1"), stub::willCutOff);
    for (int i = 0; i < faults.size(); i++) {
      faults.get(i).run();
      memory.record(ANN.conversation("chat " + i), SAID.get(i), "Gut.");

      assertThatException().isThrownBy(memory::flush);
      awaitNoteOf(SAID.get(i));
    }
    assertThat(Recorded.texts(memory, ANN)).containsSubsequence(SAID);
  }

  /** Fails one batch until it is given up, and checks that the reading of history makes up. */
  public void meetAllFaultsInARow() {
    stub.willHang().willLimitRate("1").willCutOff();
    memory.record(ANN.conversation("unlucky"), "Ich spiele Cello.", "Gut.");

    awaitNoteOf("Ich spiele Cello.");
    assertThat(stub.callsForNotes()).allSatisfy(asksFor(CHEAP_MODEL));
  }

  private void awaitNoteOf(String message) {
    Patiently.await()
        .ignoreExceptions()
        .untilAsserted(
            () -> {
              memory.flush();
              memory.admin().takeNotes(ProgressListener.NONE);
              assertThat(notes()).contains(message);
            });
  }

  private String notes() throws IOException {
    var export = new ByteArrayOutputStream();
    memory.exportTo(ANN, export);
    return notesIn(export.toString(UTF_8));
  }

  private static Consumer<JsonNode> asksFor(String model) {
    return request -> {
      assertThat(request.path("model").asText()).isEqualTo(model);
      assertThat(request.path("temperature").asDouble()).isEqualTo(TEMPERATURE);
    };
  }
}

package dev.engram4j.cli.internal.model;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.engram4j.spi.LanguageModel.Reply;
import dev.engram4j.stubs.NotesStub;
import dev.engram4j.testing.Patiently;
import dev.engram4j.testing.Ports;
import java.io.IOException;
import java.time.Duration;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class RemoteModelTest {
  private static final String KEY = "sk-hunter2";
  private static final String INSTRUCTIONS = "Take notes with cues.";
  private static final String SAID = "Ich wohne in Köln.";
  private static final String INPUT =
      "{\"messages\": [{\"role\": \"user\", \"text\": \"" + SAID + "\"}]}";

  @AutoClose private final NotesStub stub = new NotesStub();
  private final RemoteModel model = at(stub.url() + "/v1", Patiently.LIMIT);

  private static RemoteModel at(String url, Duration timeout) {
    return new RemoteModel(new Endpoint(url, "small", KEY), timeout);
  }

  private static ModelException failureOf(RemoteModel model) {
    ModelException failure =
        catchThrowableOfType(ModelException.class, () -> model.complete(INSTRUCTIONS, INPUT));
    assertThat(failure).hasNoCause().hasMessageNotContainingAny(KEY, SAID);
    return failure;
  }

  @Test
  void theRequestHasTheModelTheKeyAndBothMessages() {
    Reply reply = model.complete(INSTRUCTIONS, INPUT);

    assertThat(reply.text()).contains(SAID);
    assertThat(stub.lastAuthorization()).isEqualTo("Bearer " + KEY);
    assertThat(stub.lastRequest()).contains("\"model\":\"small\"", INSTRUCTIONS, SAID);
  }

  @Test
  void repliesThatWereCutOffCountTowardsTheCost() {
    stub.willLimitRate("0").willCutOff().willLimitRate("Thu, 01 Jan 2015 00:00:00 GMT");

    Reply reply = model.complete(INSTRUCTIONS, INPUT);

    assertThat(reply.text()).contains(SAID, NotesStub.CUE);
    assertThat(reply.inputTokens()).isEqualTo(140);
    assertThat(reply.outputTokens()).isEqualTo(14);
    assertThat(model.calls()).isEqualTo(4);
    assertThat(model.tokens()).isEqualTo(154);
  }

  @Test
  void aServerAtFaultIsAskedAgain() {
    stub.willSend(502, Map.of(), "<html>Bad gateway</html>");

    assertThat(model.complete(INSTRUCTIONS, INPUT).text()).contains(SAID);
  }

  @Test
  void theSecondReplyThatIsCutOffFailsTheCall() {
    stub.willCutOff().willCutOff();

    assertThat(failureOf(model)).hasMessageContaining("finish_reason: length");
    assertThat(stub.requests()).hasSize(2);
  }

  @Test
  void theFourthTimeoutFailsTheCall() {
    stub.willHang().willHang().willHang().willHang();

    assertThat(failureOf(at(stub.url(), Duration.ofMillis(50))))
        .hasMessageContaining("--model-timeout");
  }

  @ParameterizedTest
  @ValueSource(strings = {"3600", "Fri, 01 Jan 2100 00:00:00 GMT"})
  void aLongPauseIsReportedAndNotWaitedFor(String retryAfter) {
    stub.willLimitRate(retryAfter);

    assertThat(failureOf(model)).hasMessageContainingAll("429", "asks for a pause");
    assertThat(stub.requests()).hasSize(1);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          401 | invalid_api_key         | Incorrect API key     | ENGRAM4J_MODEL_KEY
          404 | model_not_found         | It does not exist     | no model "small"
          404 |                         | model small not found | no model "small"
          404 |                         | Invalid URL           | no such path
          429 | insufficient_quota      | Check your plan       | quota
          400 | context_length_exceeded | Too long              | context
          400 |                         | Bad input             | refused
          """)
  void aLastingRefusalNamesItsCauseAndIsNotRepeated(
      int status, String code, String words, String cause) {
    stub.willRefuse(status, code, words + ": " + KEY + " " + SAID);

    assertThat(failureOf(model)).hasMessageContainingAll(String.valueOf(status), cause);
    assertThat(stub.requests()).hasSize(1);
  }

  @Test
  void aPathThatOllamaLacksIsNamed() {
    stub.willSend(404, Map.of(), "404 page not found");

    assertThat(failureOf(at(stub.url(), Patiently.LIMIT)))
        .hasMessageContainingAll(stub.url() + "/chat/completions", "/v1");
  }

  @Test
  void aRedirectIsNotFollowed() {
    stub.willSend(307, Map.of("Location", stub.url() + "/v2/chat/completions"), "Moved");

    assertThat(failureOf(model)).hasMessageContaining("redirect");
    assertThat(stub.requests()).hasSize(1);
  }

  @Test
  void aPageIsNoCompletion() {
    stub.willSend(200, Map.of(), "<html>" + SAID);

    assertThat(failureOf(model)).hasMessageContaining("no chat completion");
  }

  @Test
  void aReplyIsBounded() {
    stub.willSay("x".repeat(5 << 20));

    assertThat(failureOf(model)).hasMessageContaining("over 4 MiB");
  }

  @Test
  void aServerThatIsDownIsNamed() throws IOException {
    String server = "127.0.0.1:" + Ports.free();

    assertThat(failureOf(at("http://" + server, Patiently.LIMIT)))
        .hasMessageContainingAll(server, "refused");
  }

  @ParameterizedTest
  @ValueSource(strings = {"/v1", "/v1/", "/v1/chat/completions"})
  void theUrlMayEndInASlashOrInTheWholePath(String path) {
    stub.willRefuse(400, null, "No.");

    assertThat(failureOf(at(stub.url() + path, Patiently.LIMIT)))
        .hasMessageStartingWith(stub.url() + "/v1/chat/completions ");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "localhost:11434/hunter2",
        "http://me:hunter2@localhost/v1",
        "http://localhost/v1?key=hunter2",
        "http://localhost/v1 hunter2"
      })
  void aMalformedUrlIsRefusedAndNotRepeated(String url) {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> new Endpoint(url, "small", null))
        .withMessageContaining("--model-url")
        .withMessageNotContaining("hunter2");
  }

  @Test
  void aMalformedKeyIsRefusedAndNotRepeated() {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> new Endpoint(stub.url(), "small", "Bearer\nhunter2"))
        .withMessageContaining("ENGRAM4J_MODEL_KEY")
        .withMessageNotContaining("hunter2");
  }
}

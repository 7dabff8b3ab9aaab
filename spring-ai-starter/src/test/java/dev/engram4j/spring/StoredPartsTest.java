package dev.engram4j.spring;

import static dev.engram4j.spi.chat.WindowMessage.Type.ASSISTANT;
import static dev.engram4j.spi.chat.WindowMessage.Type.TOOL;
import static dev.engram4j.spi.chat.WindowMessage.Type.USER;
import static org.assertj.core.api.Assertions.assertThat;

import dev.engram4j.spi.chat.WindowMessage;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.springframework.ai.chat.messages.AssistantMessage;
import org.springframework.ai.chat.messages.AssistantMessage.ToolCall;
import org.springframework.ai.chat.messages.Message;
import org.springframework.ai.chat.messages.ToolResponseMessage;
import org.springframework.ai.chat.messages.ToolResponseMessage.ToolResponse;
import org.springframework.ai.chat.messages.UserMessage;
import org.springframework.ai.content.Media;

/** Every line must read the windows that Spring AI 2.1 stored. Never rewrite these messages. */
class StoredPartsTest {
  private static final String QUESTION =
      """
      {"spring-ai":{\
      "media":[{"id":null,"name":"photo","type":"image/png","data":"https://example.org/a.png"}],\
      "parts":[{"is":"text","chars":9,"attributes":{"itemId":"item_1"}},\
      {"is":"media","attributes":{"detail":"low"}},{"is":"text","chars":5}]}}\
      """;
  private static final String CALL =
      """
      {"spring-ai":{"calls":[{"id":"c1","type":"function","name":"locate","arguments":"{}"}],\
      "parts":[{"is":"thought","text":"A port.","summary":"Ports",\
      "payload":{"provider":"google","kind":"signature","data":"c2ln","check":1927502996},\
      "attributes":{"itemId":"item_1"}},{"is":"calls",\
      "payload":{"provider":"google","kind":"signature","data":"c2ln","check":3000817},\
      "attributes":{"itemId":"item_1"}}]}}\
      """;
  private static final String RESULT =
      """
      {"spring-ai":{"results":[{"id":"c1","name":"locate","data":"No fix","error":true,\
      "media":[{"id":null,"name":"photo","type":"image/png","data":"https://example.org/a.png"}],\
      "parts":[{"is":"text","chars":3},{"is":"media","attributes":{"detail":"low"}},\
      {"is":"text","chars":3}]}],"parts":[{"is":"results",\
      "payload":{"provider":"google","kind":"signature","data":"c2ln","check":3000817},\
      "attributes":{"itemId":"item_1"}}]}}\
      """;
  private static final String ANSWER =
      """
      {"spring-ai":{"parts":[{"is":"thought","text":null,"summary":null,\
      "payload":{"provider":"google","kind":"signature","data":"c2ln","check":-1411152368}},\
      {"is":"text","chars":6},\
      {"is":"unknown","provider":"google","kind":"search","json":"{\\"for\\":\\"a port\\"}"},\
      {"is":"text","chars":6,\
      "payload":{"provider":"google","kind":"signature","data":"c2ln","check":3000817}}]}}\
      """;

  static final List<WindowMessage> TURN =
      List.of(
          WindowMessage.of(USER, "Where is this?", List.of(), QUESTION),
          WindowMessage.of(ASSISTANT, "", List.of("c1"), CALL),
          WindowMessage.of(TOOL, "", List.of("c1"), RESULT),
          WindowMessage.of(ASSISTANT, "It is Porto.", List.of(), ANSWER));

  @Test
  void textMediaCallsAndResultsAreRead() {
    List<Message> window = MessageCodec.decode(TURN);

    assertThat(window.get(0).getText()).isEqualTo("Where is this?");
    assertThat(((UserMessage) window.get(0)).getMedia())
        .map(Media::getName)
        .containsExactly("photo");
    assertThat(window.get(1).getText()).isNullOrEmpty();
    assertThat(((AssistantMessage) window.get(1)).getToolCalls())
        .containsExactly(new ToolCall("c1", "function", "locate", "{}"));
    assertThat(((ToolResponseMessage) window.get(2)).getResponses())
        .containsExactly(new ToolResponse("c1", "locate", "No fix"));
    assertThat(window.get(3).getText()).isEqualTo("It is Porto.");
  }

  @Test
  void aReplyThatWasAllThoughtDoesNotBecomeABlankOne() {
    String detail = "{\"spring-ai\":{\"parts\":[{\"is\":\"thought\",\"text\":\"Hm.\"}]}}";

    assertThat(MessageCodec.decode(List.of(WindowMessage.of(ASSISTANT, "", List.of(), detail))))
        .hasSize(NativeParts.EXIST ? 1 : 0)
        .allMatch(Reasoning::isThought);
  }
}

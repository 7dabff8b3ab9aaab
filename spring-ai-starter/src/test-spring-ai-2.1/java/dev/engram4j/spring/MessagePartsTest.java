package dev.engram4j.spring;

import static org.assertj.core.api.Assertions.assertThat;
import static org.springframework.ai.chat.messages.part.StreamingParts.complete;
import static org.springframework.ai.chat.messages.part.StreamingParts.partial;

import dev.engram4j.spi.chat.WindowMessage;
import java.net.URI;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.Test;
import org.springframework.ai.chat.client.ChatClient;
import org.springframework.ai.chat.memory.ChatMemory;
import org.springframework.ai.chat.memory.ChatMemoryRepository;
import org.springframework.ai.chat.messages.AbstractMessage;
import org.springframework.ai.chat.messages.AssistantMessage;
import org.springframework.ai.chat.messages.AssistantMessage.ToolCall;
import org.springframework.ai.chat.messages.Message;
import org.springframework.ai.chat.messages.ToolResponseMessage;
import org.springframework.ai.chat.messages.UserMessage;
import org.springframework.ai.chat.messages.part.MediaPart;
import org.springframework.ai.chat.messages.part.MessagePart;
import org.springframework.ai.chat.messages.part.OpaquePayload;
import org.springframework.ai.chat.messages.part.ReasoningPart;
import org.springframework.ai.chat.messages.part.TextPart;
import org.springframework.ai.chat.messages.part.ToolCallPart;
import org.springframework.ai.chat.messages.part.ToolResultPart;
import org.springframework.ai.chat.messages.part.UnknownPart;
import org.springframework.ai.chat.metadata.ChatResponseMetadata;
import org.springframework.ai.chat.model.ChatModel;
import org.springframework.ai.chat.model.ChatResponse;
import org.springframework.ai.chat.model.Generation;
import org.springframework.ai.chat.prompt.Prompt;
import org.springframework.ai.content.Media;
import org.springframework.core.io.ByteArrayResource;
import org.springframework.util.MimeTypeUtils;

/** Wherever a message is rebuilt, its parts keep their order, attributes and payloads. */
@SuppressWarnings("removal") // Applications on 2.1 still use ChatMemory.
class MessagePartsTest extends AppTestBase {
  private static final Map<String, String> ITEM = Map.of("itemId", "item_1");
  private static final OpaquePayload SIGNED = new OpaquePayload("google", "signature", "c2ln");
  private static final ReasoningPart THOUGHT = new ReasoningPart("A port.", "Ports", SIGNED, ITEM);
  private static final ToolCallPart CALL =
      new ToolCallPart(new ToolCall("c1", "function", "locate", "{}"), SIGNED, ITEM);
  private static final UnknownPart SEARCH =
      new UnknownPart("google", "search", "{\"for\":\"a port\"}", null, Map.of());
  private static final MediaPart PHOTO =
      new MediaPart(
          Media.builder()
              .mimeType(MimeTypeUtils.IMAGE_PNG)
              .data(URI.create("https://example.org/a.png"))
              .name("photo")
              .build(),
          null,
          Map.of("detail", "low"));

  private static final UserMessage QUESTION =
      UserMessage.builder()
          .parts(List.of(new TextPart("Where is ", null, ITEM), PHOTO, TextPart.of("this?")))
          .build();

  private static AssistantMessage reply(MessagePart... parts) {
    return AssistantMessage.builder().parts(List.of(parts)).build();
  }

  private static ToolResponseMessage result(MessagePart... content) {
    return ToolResponseMessage.builder()
        .result(new ToolResultPart("c1", "locate", List.of(content), true, SIGNED, ITEM))
        .build();
  }

  private static List<Message> turn() {
    return List.of(
        QUESTION,
        reply(THOUGHT, CALL),
        result(TextPart.of("No "), PHOTO, TextPart.of("fix")),
        reply(
            new ReasoningPart(null, null, SIGNED, Map.of()),
            TextPart.of("It is "),
            SEARCH,
            new TextPart("Porto.", SIGNED, Map.of())));
  }

  /** Compares field by field, since a medium is equal only to itself. */
  private static void assertSame(Object actual, Object expected) {
    assertThat(actual)
        .usingRecursiveComparison()
        .withStrictTypeChecking()
        .ignoringFieldsMatchingRegexes(".*mimeType.*")
        .isEqualTo(expected);
  }

  private static List<MessagePart> partsOf(Message message) {
    return ((AbstractMessage) message).getParts();
  }

  private static void assertSameParts(List<Message> actual, List<Message> expected) {
    assertSame(
        actual.stream().map(MessagePartsTest::partsOf).toList(),
        expected.stream().map(MessagePartsTest::partsOf).toList());
  }

  @Test
  void everyKindOfPartComesBackAfterARestart() {
    App app = start("engram4j.embedder=none");
    app.bean(ChatMemory.class).add("added", turn());
    app.bean(ChatMemoryRepository.class).saveAll("saved", turn());

    app = restart(app, "engram4j.embedder=none");

    assertSameParts(app.bean(ChatMemory.class).get("added"), turn());
    assertSameParts(app.bean(ChatMemoryRepository.class).findByConversationId("saved"), turn());
  }

  @Test
  void theStoredFormIsTheOneThatEveryLineIsTestedToRead() {
    assertThat(MessageCodec.encode(turn())).isEqualTo(StoredPartsTest.TURN);
  }

  @Test
  void aPlainMessageIsStillStoredAsItsTextAlone() {
    assertThat(MessageCodec.encode(List.of(new UserMessage("Hi"), new AssistantMessage("Hello"))))
        .allMatch(message -> message.detail() == null);
  }

  private static Message rewritten(Message message, UnaryOperator<String> mask) {
    WindowMessage stored = MessageCodec.encode(List.of(message)).get(0);
    return MessageCodec.decode(
            List.of(
                WindowMessage.of(
                    stored.type(),
                    mask.apply(stored.text()),
                    stored.callIds(),
                    mask.apply(stored.detail()))))
        .get(0);
  }

  @Test
  void whatIsMaskedInTheStoreIsMaskedInEveryPartAndCostsAThoughtItsSignature() {
    Message answer = reply(THOUGHT, TextPart.of("A po"), SEARCH, TextPart.of("rt, yes."));

    assertThat(partsOf(rewritten(answer, text -> text.replace("port", "[gone]"))))
        .containsExactly(
            new ReasoningPart("A [gone].", "Ports", null, ITEM),
            TextPart.of("A [gone], yes."),
            new UnknownPart("google", "search", "{\"for\":\"a [gone]\"}", null, Map.of()));
    assertThat(rewritten(turn().get(2), text -> text.replace("No fix", "Gone")))
        .asString()
        .contains("Gone", "MediaPart")
        .doesNotContain("No ", "fix");
  }

  @Test
  void aSignatureThatWasMaskedIsLeftOut() {
    assertThat(partsOf(rewritten(reply(CALL), text -> text.replace("c2ln", "[secret]"))))
        .containsExactly(new ToolCallPart(CALL.toolCall(), null, ITEM));
  }

  @Test
  void theBlockJoinsTheFirstTextOfAQuestionAndLeavesItsOtherParts() {
    App app = start("engram4j.embedder=none");
    app.memory().record(ANN.conversation("monday"), ALLERGY, "Noted.");
    List<Prompt> prompts = new ArrayList<>();
    ChatModel model =
        prompt -> {
          prompts.add(prompt);
          return response("", reply(TextPart.of("Porto.")));
        };
    ChatClient client = app.bean(EngramAdvisor.class).attach(ChatClient.builder(model)).build();

    App.withIds(client, "ann", "chat").messages(QUESTION).call().content();

    List<MessagePart> sent = prompts.get(0).getUserMessage().getParts();
    assertThat(((TextPart) sent.get(0)).text()).contains("peanuts").endsWith("\n\nWhere is ");
    assertThat(sent.get(0).attributes()).isEqualTo(ITEM);
    assertThat(sent.subList(1, sent.size())).containsExactly(PHOTO, TextPart.of("this?"));
    assertSame(partsOf(app.window(ANN.conversation("chat")).get(0)), QUESTION.getParts());
  }

  @Test
  void aShortenedResultKeepsAllButItsText() {
    Message shortened = CompactedMessages.SHAPE.withResults(turn().get(2), List.of("[Stub]"));

    assertThat(shortened).isEqualTo(result(TextPart.of("[Stub]"), PHOTO));
  }

  @Test
  void anOversizedMessageLosesOnlyItsLargestPart() {
    Media huge = new Media(MimeTypeUtils.IMAGE_PNG, new ByteArrayResource(new byte[12 << 20]));
    ReasoningPart endless = new ReasoningPart("a".repeat(17_000_000), null, SIGNED, Map.of());
    TextPart text = new TextPart("Here.", SIGNED, ITEM);

    List<Message> window =
        MessageCodec.decode(
            MessageCodec.encode(
                List.of(
                    reply(THOUGHT, MediaPart.of(huge), text),
                    reply(endless, THOUGHT, CALL),
                    result(TextPart.of("A map"), MediaPart.of(huge)))));

    assertThat(window)
        .containsExactly(reply(THOUGHT, text), reply(THOUGHT, CALL), result(TextPart.of("A map")));
  }

  @Test
  void thinkTagsGoFromTheTextAndNothingElseDoes() {
    Message tagged = reply(TextPart.of("<think>Hm.</think>It is "), SEARCH, TextPart.of("Porto."));

    assertThat(Reasoning.tidy(tagged))
        .isEqualTo(reply(TextPart.of("It is "), SEARCH, TextPart.of("Porto.")));
  }

  private static ChatResponse response(String id, AssistantMessage message) {
    return new ChatResponse(
        List.of(new Generation(message)), ChatResponseMetadata.builder().id(id).build());
  }

  @Test
  void aStreamedAnswerHasTheWholePartsOfItsLastReplyOnly() {
    AnswerParts stream = new AnswerParts();
    List.of(
            partial(ReasoningPart.of("Look."), 0),
            complete(SEARCH, 1),
            partial(TextPart.of("One moment."), 2),
            partial(CALL, 3))
        .forEach(piece -> stream.addChunk(response("first", reply(piece))));
    List.of(
            partial(ReasoningPart.of("A "), 0),
            partial(TextPart.of("Por"), 1),
            partial(new ReasoningPart("port.", "Ports", null, Map.of()), 0),
            partial(new ReasoningPart(null, null, SIGNED, ITEM), 0),
            partial(TextPart.of("to."), 1),
            TextPart.of(""))
        .forEach(piece -> stream.addChunk(response("second", reply(piece))));
    Message round = reply(ReasoningPart.of("Look."), SEARCH, TextPart.of("One moment."), CALL);

    assertThat(Answers.without(List.of(round), stream.answer().orElseThrow()))
        .isEqualTo(reply(THOUGHT, TextPart.of("Porto.")));
  }
}

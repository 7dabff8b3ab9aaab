package dev.engram4j.langchain4j;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.engram4j.Engram;
import dev.engram4j.MemoryScope;
import dev.langchain4j.agent.tool.ToolExecutionRequest;
import dev.langchain4j.data.message.AiMessage;
import dev.langchain4j.data.message.ChatMessage;
import dev.langchain4j.data.message.SystemMessage;
import dev.langchain4j.data.message.ToolExecutionResultMessage;
import dev.langchain4j.data.message.UserMessage;
import dev.langchain4j.invocation.InvocationContext;
import dev.langchain4j.memory.ChatMemory;
import dev.langchain4j.rag.AugmentationRequest;
import dev.langchain4j.rag.AugmentationResult;
import dev.langchain4j.rag.query.Metadata;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** Makes the calls that Quarkus makes, in its order. {@code .ci/quarkus} runs Quarkus itself. */
class QuarkusMemoryTest {
  private static final MemoryScope ANN = MemoryScope.user("ann");
  private static final MemoryScope MONDAY = ANN.conversation("monday");
  private static final MemoryScope FRIDAY = ANN.conversation("friday");
  private static final String ALLERGY = "I'm allergic to peanuts.";
  private static final String DINNER = "Is there anything I can't eat?";
  private static final AiMessage NOTED = AiMessage.from("Noted.");
  private static final AiMessage CALL =
      AiMessage.from(ToolExecutionRequest.builder().id("c1").name("check").arguments("{}").build());
  private static final ChatMessage RESULT = ToolExecutionResultMessage.from("c1", "check", "free");

  private final Engram memory =
      Engram.builder().inMemory().turnDeadline(Duration.ofMinutes(1)).build();

  @AfterEach
  void close() {
    memory.close();
  }

  /** One call of a service, as far as its first prompt. */
  private static final class Call {
    final ChatMemory window;
    final List<ChatMessage> messages;

    Call(QuarkusMemory bean, Object id, String text) {
      this(bean, bean.get(id), text);
    }

    Call(QuarkusMemory bean, ChatMemory window, String text) {
      this.window = window;
      messages = new ArrayList<>(window.messages());
      UserMessage question = UserMessage.from(text);
      Metadata metadata =
          Metadata.builder()
              .chatMessage(question)
              .chatMemory(List.copyOf(messages))
              .invocationContext(contextOf(window.id()))
              .build();
      messages.add(bean.augment(new AugmentationRequest(question, metadata)).chatMessage());
    }

    /** Ends a plain call, or with no replies starts a stream. */
    void commit(ChatMessage... replies) {
      messages.addAll(List.of(replies));
      window.set(messages);
    }

    String prompt() {
      return String.join("\n", texts(messages));
    }
  }

  private static InvocationContext contextOf(Object id) {
    return InvocationContext.builder()
        .invocationId(UUID.randomUUID())
        .interfaceName(QuarkusMemoryTest.class.getName())
        .methodName("chat")
        .chatMemoryId(id)
        .timestampNow()
        .build();
  }

  private LongTermMemory longTerm() {
    return LongTermMemory.of(memory);
  }

  private List<ChatMessage> window(MemoryScope scope) {
    return longTerm().chatMemoryStore().getMessages(scope);
  }

  /** Returns the texts of a scope's episodes, oldest first. */
  private List<String> recorded(MemoryScope scope) {
    List<String> texts = new ArrayList<>();
    memory.episodes(scope).list(1_000).items().forEach(episode -> texts.add(0, episode.text()));
    return texts;
  }

  private static List<String> texts(List<ChatMessage> messages) {
    return messages.stream().map(QuarkusMemoryTest::text).toList();
  }

  private static String text(ChatMessage message) {
    if (message instanceof UserMessage user) {
      return user.singleText();
    }
    return message instanceof AiMessage reply
        ? Objects.toString(reply.text(), "")
        : ((ToolExecutionResultMessage) message).text();
  }

  private QuarkusMemory bean() {
    return QuarkusMemory.of(longTerm());
  }

  @Test
  void eachTurnIsStoredOnceHoweverAlikeTheyAreAndTheWindowIsBounded() {
    QuarkusMemory bean = QuarkusMemory.of(longTerm().window(4));

    for (int i = 0; i < 5; i++) {
      new Call(bean, MONDAY, "Again.").commit(NOTED);
    }

    assertThat(recorded(MONDAY)).hasSize(10);
    assertThat(texts(bean.get(MONDAY).messages()))
        .containsExactly("Again.", "Noted.", "Again.", "Noted.");
  }

  @Test
  void twoTabsKeepBothTurnsAndTheEndOfARequestKeepsTheWindow() {
    Call first = new Call(bean(), MONDAY, "Q1");
    Call second = new Call(bean(), MONDAY, "Q2");

    first.commit(AiMessage.from("A1"));
    second.commit(AiMessage.from("A2"));
    first.window.clear();

    assertThat(texts(window(MONDAY))).containsExactly("Q1", "A1", "Q2", "A2");
  }

  @Test
  void neitherTheBlockNorTheApplicationsDocumentsAreStored() {
    new Call(bean(), MONDAY, ALLERGY).commit(NOTED);
    QuarkusMemory bean =
        QuarkusMemory.of(
            longTerm(),
            request ->
                new AugmentationResult(
                    UserMessage.from("MENU " + text(request.chatMessage())), List.of()));

    Call call = new Call(bean, FRIDAY, DINNER);
    assertThat(call.prompt()).contains("peanuts").endsWith("MENU " + DINNER);
    call.commit(NOTED);

    assertThat(recorded(FRIDAY)).containsExactly(DINNER, "Noted.");
    assertThat(texts(window(FRIDAY))).containsExactly(DINNER, "Noted.");
  }

  @Test
  void aQuestionThatAGuardrailRewroteIsStoredAsRewrittenWithoutTheBlock() {
    new Call(bean(), MONDAY, ALLERGY).commit(NOTED);
    Call call = new Call(bean(), FRIDAY, DINNER + " Darn.");
    assertThat(call.prompt()).contains("peanuts");

    call.messages.set(0, UserMessage.from(call.prompt().replace(" Darn.", "")));
    call.commit(NOTED);

    assertThat(recorded(FRIDAY)).containsExactly(DINNER, "Noted.");
    assertThat(texts(window(FRIDAY))).containsExactly(DINNER, "Noted.");
  }

  @Test
  void seedsStayInTheWindowAndAreNoEpisodes() {
    Call call = new Call(bean(), MONDAY, "Q1");
    call.messages.addAll(0, List.of(UserMessage.from("Example"), AiMessage.from("Sample")));

    call.commit(NOTED);

    assertThat(texts(window(MONDAY))).containsExactly("Example", "Sample", "Q1", "Noted.");
    assertThat(recorded(MONDAY)).containsExactly("Q1", "Noted.");
  }

  @Test
  void aStreamKeepsItsToolRoundsAndIsStoredOnlyOnceAnswered() {
    QuarkusMemory bean = bean();
    Call broken = new Call(bean, MONDAY, "Never answered.");
    broken.commit();
    Call call = new Call(bean, broken.window, "Is it free?");
    call.commit();

    call.window.add(CALL);
    call.window.add(RESULT);
    assertThat(texts(call.window.messages())).containsExactly("Is it free?", "", "free");
    assertThat(window(MONDAY)).isEmpty();
    call.window.add(NOTED);

    assertThat(recorded(MONDAY)).containsExactly("Never answered.", "Is it free?", "Noted.");
    assertThat(window(MONDAY))
        .containsExactly(UserMessage.from("Is it free?"), CALL, RESULT, NOTED);
  }

  @Test
  void twoOwnersCannotStreamUnderOneIdOnOneInstanceOfAService() {
    AtomicReference<MemoryScope> caller = new AtomicReference<>(ANN);
    QuarkusMemory bean = QuarkusMemory.of(longTerm().scopeResolver(id -> caller.get()));
    ChatMemory shared = bean.get("main");
    new Call(bean, shared, ALLERGY).commit();
    caller.set(MemoryScope.user("bob"));

    assertThatThrownBy(() -> new Call(bean, shared, DINNER).commit())
        .hasMessageContaining("@RequestScoped");

    // Ann's stream is cancelled in a tool round, and Bob's plain call gets that thread.
    shared.add(CALL);
    shared.add(RESULT);
    assertThatThrownBy(() -> new Call(bean, shared, DINNER)).hasMessageContaining("@RequestScoped");
  }

  @Test
  void whatNeedsAWindowThatIsNotThereIsRefusedWithAdvice() {
    Call outsideARequest = new Call(bean(), "default", ALLERGY);
    outsideARequest.commit();

    assertThatThrownBy(() -> outsideARequest.window.add(CALL)).hasMessageContaining("@MemoryId");
    assertThatThrownBy(() -> bean().get(MONDAY).add(SystemMessage.from("Be brief.")))
        .hasMessageContaining("DEFERRED");
  }
}

package dev.engram4j.langchain4j;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.engram4j.MemoryScope;
import dev.engram4j.Recollection;
import dev.langchain4j.data.message.AiMessage;
import dev.langchain4j.data.message.ChatMessage;
import dev.langchain4j.data.message.SystemMessage;
import dev.langchain4j.data.message.ToolExecutionResultMessage;
import dev.langchain4j.data.message.UserMessage;
import dev.langchain4j.invocation.InvocationContext;
import dev.langchain4j.memory.ChatMemory;
import dev.langchain4j.model.chat.request.ChatRequest;
import dev.langchain4j.observability.api.event.AiServiceCompletedEvent;
import dev.langchain4j.observability.api.event.AiServiceStartedEvent;
import dev.langchain4j.rag.AugmentationRequest;
import dev.langchain4j.rag.AugmentationResult;
import dev.langchain4j.rag.query.Metadata;
import dev.langchain4j.service.AiServiceContext;
import dev.langchain4j.service.AiServices;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Makes the calls that Quarkus makes, in its order. {@code .ci/quarkus} runs Quarkus itself. */
class QuarkusTest extends ServiceFixture {
  private static final String REQUEST =
      "io.quarkus.arc.impl.CurrentManagedContext$CurrentContextState@5e9f23b4#com.example.Bot.chat";
  private static final AiMessage NOTED = AiMessage.from("Noted.");
  private static final AiMessage CALL = AiMessage.from(ScriptedModel.call("c1", "check", "{}"));
  private static final ChatMessage RESULT = ToolExecutionResultMessage.from("c1", "check", "free");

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
      return Prompts.text(messages);
    }
  }

  private static InvocationContext contextOf(Object id) {
    return InvocationContext.builder()
        .invocationId(UUID.randomUUID())
        .interfaceName(Assistant.class.getName())
        .methodName("chat")
        .chatMemoryId(id)
        .timestampNow()
        .build();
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
    assertThat(Prompts.texts(bean.get(MONDAY).messages()))
        .containsExactly("Again.", "Noted.", "Again.", "Noted.");
  }

  @Test
  void twoTabsKeepBothTurnsAndTheEndOfARequestKeepsTheWindow() {
    Call first = new Call(bean(), MONDAY, "Q1");
    Call second = new Call(bean(), MONDAY, "Q2");

    first.commit(AiMessage.from("A1"));
    second.commit(AiMessage.from("A2"));
    first.window.clear();

    assertThat(Prompts.texts(window(MONDAY))).containsExactly("Q1", "A1", "Q2", "A2");
  }

  @Test
  void neitherTheBlockNorTheApplicationsDocumentsAreStored() {
    new Call(bean(), MONDAY, ALLERGY).commit(NOTED);
    QuarkusMemory bean =
        QuarkusMemory.of(
            longTerm(),
            request ->
                new AugmentationResult(
                    UserMessage.from("MENU " + Prompts.text(request.chatMessage())), List.of()));

    Call call = new Call(bean, FRIDAY, DINNER);
    assertThat(call.prompt()).contains("peanuts").endsWith("MENU " + DINNER);
    call.commit(NOTED);

    assertThat(recorded(FRIDAY)).containsExactly(DINNER, "Noted.");
    assertThat(Prompts.texts(window(FRIDAY))).containsExactly(DINNER, "Noted.");
  }

  @Test
  void aQuestionThatAGuardrailRewroteIsStoredAsRewrittenWithoutTheBlock() {
    new Call(bean(), MONDAY, ALLERGY).commit(NOTED);
    Call call = new Call(bean(), FRIDAY, DINNER + " Darn.");
    assertThat(call.prompt()).contains("peanuts");

    call.messages.set(0, UserMessage.from(call.prompt().replace(" Darn.", "")));
    call.commit(NOTED);

    assertThat(recorded(FRIDAY)).containsExactly(DINNER, "Noted.");
    assertThat(Prompts.texts(window(FRIDAY))).containsExactly(DINNER, "Noted.");
  }

  @Test
  void seedsStayInTheWindowAndAreNoEpisodes() {
    Call call = new Call(bean(), MONDAY, "Q1");
    call.messages.addAll(0, List.of(UserMessage.from("Example"), AiMessage.from("Sample")));

    call.commit(NOTED);

    assertThat(Prompts.texts(window(MONDAY))).containsExactly("Example", "Sample", "Q1", "Noted.");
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
    assertThat(Prompts.texts(call.window.messages())).containsExactly("Is it free?", "", "free");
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

  @ParameterizedTest
  @EnumSource
  void aRequestsIdIsNobodyOnAnyRoute(Route route) {
    assistant(route).chat(REQUEST, ALLERGY);

    assistant(route).chat(REQUEST, DINNER);

    assertThat(model.lastPrompt()).isEqualTo("Be brief.\n" + DINNER);
    assertThat(memory.chat().windows().all()).isEmpty();
  }

  @Test
  void theStoreAloneTakesAWholeCallWithToolsFromNobodyAndKeepsNothing() {
    longTerm()
        .chatMemoryStore()
        .updateMessages(REQUEST, List.of(UserMessage.from(ALLERGY), CALL, RESULT, NOTED));

    assertThat(window(REQUEST)).isEmpty();
  }

  @Test
  void aRequestsIdNamesNeitherOwnerNorConversationUnderAnySetting() {
    MemoryScope annsDefault = ANN.conversation("default");

    assertThat(longTerm().defaultUser("ann").scopeOf(REQUEST)).contains(annsDefault);
    assertThat(longTerm().scopeResolver(id -> ANN).scopeOf(REQUEST)).contains(annsDefault);
    assertThat(longTerm().scopeResolver(id -> null).scopeOf(REQUEST)).isEmpty();
    assertThat(longTerm().scopeResolver(id -> MemoryScope.user(id.toString())).scopeOf(REQUEST))
        .isEmpty();
  }

  @Test
  void idsThatOnlyLookLikeAHashAreStillVisitors() {
    for (Object id : List.of(1587487668, "1587487668", "5e9f23b4", "ann@cafe", "order#12")) {
      assertThat(longTerm().scopeOf(id))
          .contains(MemoryScope.visitor(id.toString()).conversation(id.toString()));
    }
  }

  @Test
  void anAttachedServiceThatCommitsWithSetStoresEachQuestionAndRecallsOnce() {
    List<Recollection> recalls = new ArrayList<>();
    AiServiceContext service = AiServiceContext.create(Assistant.class);
    longTerm()
        .onRecall((scope, found) -> recalls.add(found))
        .attach(
            new AiServices<Assistant>(service) {
              @Override
              public Assistant build() {
                throw new UnsupportedOperationException();
              }
            });

    for (int i = 1; i <= 3; i++) {
      InvocationContext call = contextOf(MONDAY);
      UserMessage question = UserMessage.from("Q" + i);
      ChatMemory window = service.chatMemoryService.getOrCreateChatMemory(MONDAY);
      List<ChatMessage> copy = new ArrayList<>(window.messages());
      service.eventListenerRegistrar.fireEvent(
          AiServiceStartedEvent.builder().invocationContext(call).userMessage(question).build());
      copy.add(question);
      ChatRequest sent =
          service.chatRequestTransformer.apply(
              ChatRequest.builder().messages(List.copyOf(copy)).build(), MONDAY);
      Prompts.assertWellFormed(sent.messages());
      copy.add(AiMessage.from("A" + i));
      window.set(copy);
      service.eventListenerRegistrar.fireEvent(
          AiServiceCompletedEvent.builder().invocationContext(call).result("A" + i).build());
    }

    assertThat(Prompts.texts(window(MONDAY))).containsExactly("Q1", "A1", "Q2", "A2", "Q3", "A3");
    assertThat(recalls).hasSize(3);
  }
}

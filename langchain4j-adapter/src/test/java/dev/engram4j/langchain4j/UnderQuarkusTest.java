package dev.engram4j.langchain4j;

import static org.assertj.core.api.Assertions.assertThat;

import dev.engram4j.MemoryScope;
import dev.engram4j.Recollection;
import dev.langchain4j.data.message.AiMessage;
import dev.langchain4j.data.message.ChatMessage;
import dev.langchain4j.data.message.ToolExecutionResultMessage;
import dev.langchain4j.data.message.UserMessage;
import dev.langchain4j.invocation.InvocationContext;
import dev.langchain4j.memory.ChatMemory;
import dev.langchain4j.model.chat.request.ChatRequest;
import dev.langchain4j.observability.api.event.AiServiceCompletedEvent;
import dev.langchain4j.observability.api.event.AiServiceStartedEvent;
import dev.langchain4j.service.AiServiceContext;
import dev.langchain4j.service.AiServices;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** What the adapter's own routes do with the ids and the order of calls that Quarkus has. */
class UnderQuarkusTest extends ServiceFixture {
  private static final String REQUEST =
      "io.quarkus.arc.impl.CurrentManagedContext$CurrentContextState@5e9f23b4#com.example.Bot.chat";
  private static final AiMessage NOTED = AiMessage.from("Noted.");
  private static final AiMessage CALL = AiMessage.from(ScriptedModel.call("c1", "check", "{}"));
  private static final ChatMessage RESULT = ToolExecutionResultMessage.from("c1", "check", "free");

  private static InvocationContext contextOf(Object id) {
    return InvocationContext.builder()
        .invocationId(UUID.randomUUID())
        .interfaceName(Assistant.class.getName())
        .methodName("chat")
        .chatMemoryId(id)
        .timestampNow()
        .build();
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

package dev.engram4j.langchain4j;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.engram4j.RecallProfile;
import dev.engram4j.Recollection;
import dev.engram4j.testing.StandardError;
import dev.langchain4j.data.message.AiMessage;
import dev.langchain4j.data.message.UserMessage;
import dev.langchain4j.guardrail.InputGuardrail;
import dev.langchain4j.guardrail.InputGuardrailResult;
import dev.langchain4j.guardrail.OutputGuardrail;
import dev.langchain4j.guardrail.OutputGuardrailException;
import dev.langchain4j.guardrail.OutputGuardrailResult;
import dev.langchain4j.memory.chat.ChatMemoryProvider;
import dev.langchain4j.memory.chat.MessageWindowChatMemory;
import dev.langchain4j.model.chat.ChatModel;
import dev.langchain4j.model.chat.request.ChatRequest;
import dev.langchain4j.model.openai.OpenAiChatModel;
import dev.langchain4j.rag.content.Content;
import dev.langchain4j.rag.content.retriever.ContentRetriever;
import dev.langchain4j.service.AiServices;
import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

class AttachTest extends ServiceFixture {
  private static final ContentRetriever HANDBOOK =
      query -> List.of(Content.from("HANDBOOK: I live in Oslo."));

  private static OutputGuardrail onOutput(Function<String, String> verdict) {
    return new OutputGuardrail() {
      @Override
      public OutputGuardrailResult validate(AiMessage reply) {
        String outcome = verdict.apply(reply.text());
        return switch (outcome) {
          case "accept" -> success();
          case "retry" -> reprompt("rude", "Try again");
          case "reject" -> fatal("rejected: " + reply.text());
          default -> successWith(outcome);
        };
      }
    };
  }

  @ParameterizedTest
  @EnumSource
  void aRequestBringsAStatementThatSharesNoWordWithIt(Route route) {
    Assistant assistant = assistant(route);
    assistant.chat(MONDAY, "Being coeliac makes eating out such a pain.");

    assistant.chat(FRIDAY, "Plan a birthday party");

    assertThat(model.lastPrompt()).contains("user: Being coeliac");
  }

  @Test
  @EnabledIfSystemProperty(named = "expected.langchain4j", matches = ".+")
  void theOldProfileReallyRunsOnTheOldVersion() {
    for (Class<?> type : List.of(AiServices.class, ChatModel.class, OpenAiChatModel.class)) {
      assertThat(type.getProtectionDomain().getCodeSource().getLocation().toString())
          .contains(System.getProperty("expected.langchain4j"));
    }
  }

  @Test
  void withTheApplicationsRetrieverOnEpisodesHoldOnlyTheUsersWordsAndTheAnswers() {
    Assistant assistant = longTerm().attach(builder().contentRetriever(HANDBOOK)).build();
    assistant.chat(MONDAY, ALLERGY);
    List<String> said = new ArrayList<>();
    for (int i = 0; i < 20; i++) {
      said.add("What can I eat on day " + i + "?");
      said.add(assistant.chat(FRIDAY, said.get(said.size() - 1)));
      assertThat(model.lastPrompt()).contains("HANDBOOK", "peanuts").containsOnlyOnce("<memory>");
    }
    memory.flush();

    assertThat(recorded(FRIDAY)).isEqualTo(said);
    assertThat(memory.facts(ANN).list()).noneMatch(fact -> fact.text().contains("Oslo"));
  }

  @Test
  void theBlockSurvivesToolRoundsWhenRetrievedContentIsNotStored() {
    AiServices<Assistant> builder =
        builder().contentRetriever(HANDBOOK).storeRetrievedContentInChatMemory(false);
    Assistant assistant = longTerm().attach(builder).build();
    assistant.chat(MONDAY, ALLERGY);
    model.thenCall("check", "{\"room\": 1}");

    assistant.chat(FRIDAY, DINNER);

    assertThat(model.lastPrompt()).containsOnlyOnce("<memory>");
    assertThat(Prompts.text(window(FRIDAY))).doesNotContain("HANDBOOK");
  }

  @Test
  void aRejectedReplyIsNeitherRecordedNorLeftInTheWindow() {
    Assistant assistant =
        longTerm().attach(builder().outputGuardrails(onOutput(text -> "reject"))).build();

    assertThatThrownBy(() -> assistant.chat(MONDAY, "Hello"))
        .isInstanceOf(OutputGuardrailException.class);

    assertThat(recorded(MONDAY)).isEmpty();
    assertThat(window(MONDAY)).isEmpty();
  }

  @Test
  void anAgentsFailedRunDoesNotQuoteTheRejectedReply() {
    Assistant agent =
        longTerm()
            .profile(RecallProfile.agent())
            .attach(builder().outputGuardrails(onOutput(text -> "reject")))
            .build();
    model.thenCall("check", "{\"room\": 1}").thenSay("Rude words");

    assertThatThrownBy(() -> agent.chat(MONDAY, "Hello")).hasMessageContaining("Rude words");

    assertThat(recorded(MONDAY)).hasSize(4).noneMatch(text -> text.contains("Rude"));
  }

  @Test
  void aGuardrailsRetryStillHasTheBlockAndOnlyItsResultIsKept() {
    assistant().chat(MONDAY, ALLERGY);
    OutputGuardrail polite = onOutput(text -> text.equals("Rude") ? "retry" : "accept");
    model.thenSay("Rude").thenSay("Polite");

    longTerm().attach(builder().outputGuardrails(polite)).build().chat(FRIDAY, DINNER);

    assertThat(model.lastPrompt()).containsOnlyOnce("<memory>").endsWith("Try again");
    assertThat(recorded(FRIDAY)).containsExactly(DINNER, "Polite");
    assertThat(Prompts.texts(window(FRIDAY))).containsExactly("Be brief.", DINNER, "Polite");
  }

  @Test
  void aRewrittenReplyIsKeptAsDeliveredStreamedOrStructured() {
    Assistant assistant =
        longTerm().attach(builder().outputGuardrails(onOutput(text -> "{\"room\": 8}"))).build();

    Assistant.join(assistant.stream(MONDAY, "Streamed"));
    assistant.extract(MONDAY, "Structured");

    assertThat(recorded(MONDAY)).containsExactly("Streamed", "{\"room\": 8}", "Structured");
    assertThat(Prompts.text(window(MONDAY))).doesNotContain("Noted.").endsWith("{\"room\": 8}");
  }

  @Test
  void aStructuredCallKeepsTheUsersWordsAndNeitherItsFormatNorItsData() {
    model.thenSay("{\"room\": 3}");

    assertThat(assistant().extract(MONDAY, ALLERGY).room()).isEqualTo(3);
    memory.flush();

    assertThat(recorded(MONDAY)).containsExactly(ALLERGY);
    assertThat(memory.facts(ANN).list()).singleElement().asString().contains("peanuts");
  }

  @Test
  void aGuardrailThatCallsTheServiceItselfDoesNotDisturbTheOuterCall() {
    Assistant inner = assistant();
    InputGuardrail asksAModel =
        new InputGuardrail() {
          @Override
          public InputGuardrailResult validate(UserMessage message) {
            inner.chat(MONDAY, "Inner");
            return successWith("Masked");
          }
        };

    longTerm().attach(builder().inputGuardrails(asksAModel)).build().chat(MONDAY, "Outer");

    assertThat(recorded(MONDAY)).containsExactly("Inner", "Noted.", "Masked", "Noted.");
    assertThat(Prompts.texts(window(MONDAY)))
        .containsExactly("Be brief.", "Inner", "Noted.", "Masked", "Noted.");
  }

  @Test
  void theApplicationsTransformersRunAndSeeTheBlock() {
    assistant().chat(MONDAY, ALLERGY);
    List<String> seen = new ArrayList<>();
    UnaryOperator<ChatRequest> noting =
        request -> {
          seen.add(Prompts.text(request.messages()));
          return request;
        };

    longTerm()
        .requestTransformer((request, id) -> noting.apply(request))
        .attach(builder().chatRequestTransformer(noting))
        .build()
        .chat(FRIDAY, DINNER);

    assertThat(seen).hasSize(2).allMatch(prompt -> prompt.contains("peanuts"));
  }

  @Test
  void aChatMemorySetAfterAttachIsWarnedOfOnceAndTurnsAreStillRecorded() {
    Assistant assistant =
        longTerm()
            .attach(builder())
            .chatMemoryProvider(id -> MessageWindowChatMemory.withMaxMessages(10))
            .build();

    String log =
        StandardError.during(
            () -> List.of("One", "Two").forEach(text -> assistant.chat(MONDAY, text)));

    assertThat(log).containsOnlyOnce("LongTermMemory.window");

    assertThat(recorded(MONDAY)).containsExactly("One", "Noted.", "Two", "Noted.");
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void theApplicationsWindowIsKeptAndNotRepeatedInTheBlock(boolean setOnBuilder) {
    ChatMemoryProvider own = id -> MessageWindowChatMemory.withMaxMessages(10);
    Assistant assistant =
        (setOnBuilder
                ? longTerm().attach(builder().chatMemoryProvider(own))
                : longTerm().window(own).attach(builder()))
            .build();
    assistant.chat(MONDAY, ALLERGY);
    assistant.chat(FRIDAY, "The picnic is at the old lighthouse.");
    memory.flush();

    String log =
        StandardError.during(
            () -> Assistant.join(assistant.stream(FRIDAY, "Where is the picnic?")));

    assertThat(model.lastPrompt()).containsOnlyOnce("lighthouse").contains("peanuts");
    assertThat(window(FRIDAY)).isEmpty();
    assertThat(log).doesNotContain("displaced");
  }

  @Test
  void ourStoreAndRetrieverUnderAnAttachedServiceDoubleNothing() {
    LongTermMemory longTerm = longTerm();
    Assistant assistant =
        longTerm
            .attach(
                builder()
                    .chatMemoryProvider(longTerm.chatMemoryProvider())
                    .contentRetriever(longTerm.contentRetriever()))
            .build();
    assistant.chat(MONDAY, ALLERGY);

    Assistant.join(assistant.stream(FRIDAY, DINNER));

    assertThat(model.lastPrompt()).containsOnlyOnce("<memory>");
    assertThat(recorded(ANN)).containsExactly(ALLERGY, "Noted.", DINNER, "Noted.");
  }

  @Test
  void attachingTwiceIsRefused() {
    AiServices<Assistant> attached = longTerm().attach(builder());

    assertThatThrownBy(() -> longTerm().attach(attached)).hasMessageContaining("already attached");
  }

  @Test
  void theApplicationLearnsWhatWasRecalledAndCanAdjustTheQuery() {
    memory.record(MONDAY, "The picnic is at the old lighthouse.", "Lovely.");
    memory.flush();
    List<Recollection> found = new ArrayList<>();
    LongTermMemory longTerm = longTerm().onRecall((scope, recollection) -> found.add(recollection));

    assistant(Route.ATTACHED, longTerm.queries((scope, query) -> query.limit(0)))
        .chat(FRIDAY, "Where is the picnic?");
    assistant(Route.ATTACHED, longTerm).chat(ANN, "Where is the picnic?");

    assertThat(found.get(0).episodes()).isEmpty();
    assertThat(found.get(1).asPrompt()).contains("lighthouse");
  }

  @Test
  void nothingOfAFinishedOrAbandonedConversationStaysOnTheHeap() {
    Assistant assistant = assistant();
    List<WeakReference<Object>> ids = new ArrayList<>();
    for (boolean finish : new boolean[] {true, false}) {
      ids.add(converse(assistant, finish));
    }

    for (int i = 0; i < 50 && ids.stream().anyMatch(id -> id.get() != null); i++) {
      System.gc();
      assistant.withoutId("Traffic lets the weak tables tidy up.");
    }

    assertThat(ids).allMatch(id -> id.get() == null);
  }

  private static WeakReference<Object> converse(Assistant assistant, boolean finish) {
    UUID id = UUID.randomUUID();
    if (finish) {
      assistant.chat(id, "Hello");
    } else {
      assistant.stream(id, "Hello");
    }
    return new WeakReference<>(id);
  }
}

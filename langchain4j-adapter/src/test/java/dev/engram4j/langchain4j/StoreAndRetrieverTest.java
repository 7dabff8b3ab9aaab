package dev.engram4j.langchain4j;

import static org.assertj.core.api.Assertions.assertThat;

import dev.langchain4j.data.message.AiMessage;
import dev.langchain4j.data.message.AudioContent;
import dev.langchain4j.data.message.ChatMessage;
import dev.langchain4j.data.message.CustomMessage;
import dev.langchain4j.data.message.ImageContent;
import dev.langchain4j.data.message.PdfFileContent;
import dev.langchain4j.data.message.SystemMessage;
import dev.langchain4j.data.message.TextContent;
import dev.langchain4j.data.message.ToolExecutionResultMessage;
import dev.langchain4j.data.message.UserMessage;
import dev.langchain4j.memory.ChatMemory;
import dev.langchain4j.memory.chat.ChatMemoryProvider;
import dev.langchain4j.memory.chat.MessageWindowChatMemory;
import dev.langchain4j.model.input.PromptTemplate;
import dev.langchain4j.rag.DefaultRetrievalAugmentor;
import dev.langchain4j.rag.content.Content;
import dev.langchain4j.rag.content.injector.DefaultContentInjector;
import dev.langchain4j.store.memory.chat.ChatMemoryStore;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class StoreAndRetrieverTest extends ServiceFixture {
  private ChatMemoryProvider stockWindows(int size) {
    ChatMemoryStore store = longTerm().chatMemoryStore();
    return id ->
        MessageWindowChatMemory.builder().id(id).maxMessages(size).chatMemoryStore(store).build();
  }

  @Test
  void everyPartOfAMessageComesBackEqualAfterARestart() {
    List<ChatMessage> messages =
        List.of(
            SystemMessage.from("Be brief."),
            UserMessage.builder()
                .name("Ann")
                .addContent(TextContent.from("What are these?"))
                .addContent(ImageContent.from("aGVsbG8=", "image/png"))
                .addContent(AudioContent.from("aGVsbG8=", "audio/wav"))
                .addContent(PdfFileContent.from("aGVsbG8=", "application/pdf"))
                .attributes(Map.of("cache", true))
                .build(),
            AiMessage.builder()
                .thinking("Two lookups.")
                .attributes(Map.of("thinking_signature", "c2ln"))
                .toolExecutionRequests(
                    List.of(
                        ScriptedModel.call("a", "check", "{}"),
                        ScriptedModel.call(null, "scan", null)))
                .build(),
            ToolExecutionResultMessage.builder()
                .id("a")
                .toolName("check")
                .text("")
                .isError(true)
                .build(),
            ToolExecutionResultMessage.from(null, "scan", "{\"ok\": true}"),
            AiMessage.from("A kayak."),
            CustomMessage.from(Map.of("role", "context")));

    longTerm().chatMemoryStore().updateMessages(MONDAY, messages);
    restart();

    assertThat(window(MONDAY)).isEqualTo(messages);
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 2, 3, 6})
  void underTheStockWindowEachMessageIsAnEpisodeOnceHoweverItRepeats(int size) {
    ChatMemory window = stockWindows(size).get(MONDAY);
    List<String> said = new ArrayList<>();
    for (int i = 0; i < 8; i++) {
      window.add(UserMessage.from("yes"));
      window.add(AiMessage.from("ok"));
      said.addAll(List.of("yes", "ok"));
    }

    assertThat(recorded(MONDAY)).isEqualTo(said);
  }

  @Test
  void aHistoryThatIsSavedWholeIsRecordedOnceEvenIfSavedAgainOrShortened() {
    ChatMemoryStore store = longTerm().chatMemoryStore();
    List<ChatMessage> history =
        List.of(
            UserMessage.from("One"),
            AiMessage.from("1"),
            UserMessage.from("Two"),
            AiMessage.from("2"));

    store.updateMessages(MONDAY, history);
    store.updateMessages(MONDAY, history);
    assertThat(store.getMessages(MONDAY)).isEqualTo(history);
    store.updateMessages(MONDAY, history.subList(2, 4));
    store.deleteMessages(MONDAY);

    assertThat(recorded(MONDAY)).containsExactly("One", "1", "Two", "2");
  }

  @Test
  void theRetrieverAloneRecallsAndRecordsNothing() {
    memory.record(MONDAY, ALLERGY, "Noted.");

    builder()
        .chatMemoryProvider(id -> MessageWindowChatMemory.withMaxMessages(10))
        .contentRetriever(longTerm().contentRetriever())
        .build()
        .chat(FRIDAY, DINNER);

    assertThat(model.lastPrompt()).contains("peanuts");
    assertThat(recorded(FRIDAY)).isEmpty();
  }

  @Test
  void theStoreAloneLeavesTheApplicationsDocumentsOutOfItsEpisodes() {
    builder()
        .chatMemoryProvider(stockWindows(10))
        .contentRetriever(query -> List.of(Content.from("HANDBOOK")))
        .build()
        .chat(MONDAY, "Hello");

    assertThat(recorded(MONDAY)).containsExactly("Hello", "Noted.");
    assertThat(Prompts.text(window(MONDAY))).contains("HANDBOOK");
  }

  @Test
  void thePairFeedsNothingBackUnderTheStockWindowAndAnotherTemplate() {
    memory.record(MONDAY, ALLERGY, "Noted.");
    Assistant assistant =
        builder()
            .chatMemoryProvider(stockWindows(50))
            .retrievalAugmentor(
                DefaultRetrievalAugmentor.builder()
                    .contentRetriever(longTerm().contentRetriever())
                    .contentInjector(
                        new DefaultContentInjector(
                            PromptTemplate.from("{{contents}}\n{{userMessage}}")))
                    .build())
            .build();
    List<String> said = new ArrayList<>();

    for (int i = 0; i < 20; i++) {
      said.add("What can I eat on day " + i + "?");
      said.add(assistant.chat(FRIDAY, said.get(said.size() - 1)));
      assertThat(model.lastPrompt()).containsOnlyOnce("<memory>");
    }

    assertThat(recorded(FRIDAY)).isEqualTo(said);
  }
}

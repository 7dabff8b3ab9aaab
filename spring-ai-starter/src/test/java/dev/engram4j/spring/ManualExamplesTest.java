package dev.engram4j.spring;

import static org.assertj.core.api.Assertions.assertThat;

import dev.engram4j.Engram;
import dev.engram4j.EpisodeDraft;
import dev.engram4j.MemoryScope;
import dev.engram4j.Recollection;
import dev.engram4j.Turn;
import dev.engram4j.spring.Provider.Reply;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.springframework.ai.chat.client.ChatClient;
import org.springframework.ai.chat.memory.ChatMemoryRepository;
import org.springframework.ai.chat.memory.InMemoryChatMemoryRepository;
import org.springframework.ai.chat.messages.UserMessage;
import org.springframework.ai.chat.model.ChatModel;
import reactor.core.publisher.Flux;

/** The examples of the README and of the manual's page on Spring AI. */
class ManualExamplesTest extends AppTestBase {
  private static final String RELEVANT = "The doctor said that Ann can't eat prawns.";
  private static final String REMARK = "Being coeliac makes eating out such a pain.";

  @Test
  void theQuickStartsRequestGetsARemarkThatItNeverMentions() {
    App app = start();
    app.say("ann", "monday", REMARK);
    List<String> others = recordOtherRemarks(app.memory());
    ChatClient chatClient = app.builder().build();

    String answer =
        chatClient
            .prompt("Suggest a recipe for tonight.")
            .advisors(a -> a.param("engram4j_user_id", "ann"))
            .advisors(a -> a.param("chat_memory_conversation_id", "friday"))
            .call()
            .content();

    assertThat(answer).isEqualTo("Noted.");
    String prompt = provider.last().lastText();
    assertThat(prompt).contains("user: " + REMARK).doesNotContain("Current facts");
    assertThat(others).anyMatch(other -> !prompt.contains(other));
  }

  @Test
  void aQuestionGetsWhatBearsOnItAndNothingElse() {
    App app = start();
    recordAPast(app.memory());
    app.say("ann", "monday", ALLERGY);

    String prompt = app.say("ann", "friday", DIET).lastText();

    assertThat(prompt).contains("peanuts", RELEVANT).doesNotContain("Invoice");
  }

  @Test
  void aResponseTellsWhatWasRecalledAndHowToRetractIt() {
    App app = start();
    app.say("ann", "monday", ALLERGY);
    Engram memory = app.memory();
    ChatClient chatClient = app.builder().build();

    Map<String, Object> context =
        chatClient
            .prompt("Is there anything I can't eat?")
            .advisors(a -> a.param(EngramParams.USER_ID, "ann"))
            .call()
            .chatClientResponse()
            .context();
    Recollection recalled = (Recollection) context.get(EngramParams.RECOLLECTION);

    // The user pressed "edit" or "regenerate".
    MemoryScope scope = (MemoryScope) context.get(EngramParams.SCOPE);
    String turnId = (String) context.get(EngramParams.TURN_ID);
    memory.episodes(scope).turn(turnId).ifPresent(Turn::retract);

    assertThat(recalled.asPrompt()).contains("peanuts");
    assertThat(app.texts(ANN)).containsExactly(ALLERGY, "Noted.");
  }

  @Test
  void aStreamIsRetriedAsAWhole() {
    App app = start();
    provider.will(Reply.FAILURE, Reply.says("Hello."));
    ChatClient chatClient = app.builder().defaultAdvisors(param("engram4j_user_id", "ann")).build();

    Flux<String> answer =
        Flux.defer(() -> chatClient.prompt("Hi").stream().content()).retry(2).contextCapture();

    assertThat(answer.blockLast()).isEqualTo("Hello.");
    assertThat(app.texts(ANN)).containsExactly("Hi", "Hello.");
  }

  @Test
  void anExistingHistoryMovesInWithItsUsers() {
    Engram memory = start().memory();
    ChatMemoryRepository repository = new InMemoryChatMemoryRepository();
    repository.saveAll("c1", List.of(new UserMessage(ALLERGY)));
    Map<String, String> users = Map.of("c1", "ann");

    new ChatMemoryImporter(memory)
        .importFrom(repository, id -> Optional.ofNullable(users.get(id)).map(MemoryScope::user));

    assertThat(memory.recall(ANN, DIET).asPrompt()).contains("peanuts");
  }

  @Test
  void aClientGainsMemoryWithoutBoot() {
    Engram memory = start().memory();
    ChatModel chatModel = provider.chatModel();

    EngramAdvisor advisor = EngramAdvisor.builder(memory).windowSize(30).build();
    ChatClient chatClient = advisor.attach(ChatClient.builder(chatModel)).build();

    App.withIds(chatClient, "ann", "monday").user(ALLERGY).call().content();
    assertThat(memory.episodes(ANN).count()).isEqualTo(2);
  }

  /**
   * Records more remarks than a block holds, so that the one that a request needs has to be chosen.
   */
  private static List<String> recordOtherRemarks(Engram memory) {
    List<String> things =
        List.of(
            "car", "laptop", "bicycle", "printer", "phone", "boiler", "piano", "camera", "desk");
    List<String> remarks = new ArrayList<>();
    for (String thing : things) {
      remarks.add("My " + thing + " makes an odd noise in the morning.");
      remarks.add("I paid far too much for my " + thing + ".");
      remarks.add("My brother keeps asking about my " + thing + ".");
      remarks.add("I can never find the receipt for my " + thing + ".");
      remarks.add("My " + thing + " got scratched when the builders came.");
      remarks.add("Insuring my " + thing + " took me a whole afternoon.");
    }
    for (int i = 0; i < remarks.size(); i++) {
      memory.record(ANN.conversation("chat-" + i), remarks.get(i), "Noted.");
    }
    memory.flush();
    return remarks;
  }

  /**
   * An allergy is pinned, and comes whatever the ranker does. So this adds an event that answers
   * the question, more near misses than a block holds, which it must outrank, and an unrelated
   * event, which must stay out.
   */
  private static void recordAPast(Engram memory) {
    List<String> events =
        List.of(
            "The team went out to eat pizza on Tuesday.",
            "A table was booked to eat at the harbour.",
            "The canteen has a new place to eat outside.",
            RELEVANT,
            "The children will eat at school this term.",
            "Guests eat breakfast from seven to ten.",
            "There was time to eat a sandwich at the airport.",
            "The neighbours came over to eat cake.",
            "The cat likes to eat on the balcony.",
            "Invoice 12 for the office printer was paid.");
    for (int i = 0; i < events.size(); i++) {
      memory.record(ANN.conversation("day-" + i), EpisodeDraft.event(events.get(i)));
    }
    memory.flush();
  }
}

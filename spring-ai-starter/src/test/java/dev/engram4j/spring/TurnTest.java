package dev.engram4j.spring;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.engram4j.Engram;
import dev.engram4j.EpisodicEntry;
import dev.engram4j.MemoryScope;
import dev.engram4j.Query;
import dev.engram4j.Recollection;
import dev.engram4j.spring.Provider.Reply;
import io.micrometer.observation.ObservationRegistry;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.springframework.ai.chat.client.ChatClient;
import org.springframework.ai.chat.client.ChatClientRequest;
import org.springframework.ai.chat.client.ChatClientResponse;
import org.springframework.ai.chat.client.advisor.SafeGuardAdvisor;
import org.springframework.ai.chat.client.advisor.api.Advisor;
import org.springframework.ai.chat.client.advisor.api.CallAdvisor;
import org.springframework.ai.chat.client.advisor.api.CallAdvisorChain;
import org.springframework.ai.chat.messages.AssistantMessage;
import org.springframework.ai.chat.messages.Message;
import org.springframework.ai.chat.messages.UserMessage;
import org.springframework.ai.chat.model.ChatResponse;
import org.springframework.ai.chat.model.Generation;
import org.springframework.ai.document.Document;
import org.springframework.ai.rag.advisor.RetrievalAugmentationAdvisor;
import reactor.core.publisher.Flux;
import reactor.core.scheduler.Schedulers;

class TurnTest extends AppTestBase {
  private static final MemoryScope CHAT = ANN.conversation("chat");

  @ParameterizedTest
  @EnumSource
  void aTurnIsRecordedOnceHoweverOftenTheModelFailsFirst(Mode mode) {
    App app = start();
    provider.will(Reply.FAILURE, Reply.FAILURE, Reply.says("Room 3 is yours."));
    for (int attempt = 0; attempt < 2; attempt++) {
      assertThatThrownBy(() -> mode.send(app.as("ann", "chat").user("Book room 3")))
          .isInstanceOf(RuntimeException.class);
      assertThat(app.texts(ANN)).isEmpty();
    }
    mode.send(app.as("ann", "chat").system("Be brief.").user("Book room 3"));

    assertThat(app.texts(ANN)).containsExactly("Book room 3", "Room 3 is yours.");
    assertThat(textsOf(app.window(CHAT))).containsExactly("Book room 3", "Room 3 is yours.");
  }

  @Test
  void aRequestBringsAStatementThatSharesNoWordWithIt() {
    App app = start();
    app.say("ann", "monday", "Being coeliac makes eating out such a pain.");

    assertThat(app.say("ann", "friday", "Plan a birthday party").texts().toString())
        .contains("user: Being coeliac");
  }

  @Test
  void aCancelledStreamKeepsOnlyTheUsersWords() {
    App app = start();
    provider.will(Reply.says("A long answer that nobody reads to its end."));

    assertThat(app.as("ann", "chat").user(ALLERGY).stream().content().blockFirst()).isEqualTo("A ");

    assertThat(app.say("ann", "chat", DIET).texts()).singleElement().asString().contains("peanuts");
    assertThat(app.texts(ANN)).containsExactly(ALLERGY, DIET, "Noted.");
  }

  @Test
  void everyMessageIsAnEpisodeOnceWhateverTheWindowDrops() {
    App app = start("engram4j.window-size=6");
    List<String> said = new ArrayList<>();
    for (int turn = 0; turn < 30; turn++) {
      String text = turn % 10 == 5 ? "yes" : "Message " + turn;
      assertThat(app.say("ann", "chat", text).roles()).hasSize(Math.min(turn * 2, 6) + 1);
      said.addAll(List.of(text, "Noted."));
    }
    app.bean(EngramChatMemory.class).clear(CHAT);

    assertThat(app.window(CHAT)).isEmpty();
    assertThat(app.texts(ANN)).isEqualTo(said);
  }

  @Test
  void messagesKeepTheirOrderUnderAClockThatStandsStillAndThenStepsBack() {
    List<String> said = new ArrayList<>();
    for (int turns : new int[] {100, 5}) {
      Clock frozen =
          Clock.fixed(Instant.parse("2026-03-01T00:00:00Z").plusSeconds(turns), ZoneOffset.UTC);
      try (Engram memory =
          Engram.builder()
              .store(folder.resolve("memory.db").toString())
              .keywordOnly()
              .clock(frozen)
              .turnDeadline(Duration.ofMinutes(1))
              .build()) {
        ChatClient client =
            EngramAdvisor.builder(memory)
                .windowSize(300)
                .build()
                .attach(ChatClient.builder(provider.chatModel()))
                .build();
        for (int turn = 0; turn < turns; turn++) {
          said.addAll(List.of("Message " + said.size(), "Noted."));
          App.withIds(client, "ann", "chat").user(said.get(said.size() - 2)).call().content();
        }
      }
    }

    App app = start("engram4j.embedder=none");
    assertThat(textsOf(app.window(CHAT))).hasSize(210).isEqualTo(said);
    assertThat(app.texts(ANN)).isEqualTo(said);
  }

  @ParameterizedTest
  @EnumSource
  void ragSearchesWithTheUsersWordsAndNothingOfItIsRemembered(Mode mode) {
    App app = start();
    app.say("ann", "earlier", ALLERGY);
    List<String> searches = new CopyOnWriteArrayList<>();
    Advisor rag =
        RetrievalAugmentationAdvisor.builder()
            .taskExecutor(Runnable::run)
            .documentRetriever(
                query -> {
                  searches.add(query.text());
                  return List.of(new Document("The canteen closes at three."));
                })
            .build();
    List<String> questions =
        IntStream.range(0, 20).mapToObj(day -> "What can I eat on day " + day + "?").toList();
    for (String question : questions) {
      mode.send(app.as("ann", "chat").advisors(rag).system("Be brief.").user(question));
      assertThat(provider.last().lastText()).contains("canteen", "peanuts");
    }

    List<String> expected =
        questions.stream().flatMap(question -> Stream.of(question, "Noted.")).toList();
    assertThat(searches).isEqualTo(questions);
    assertThat(app.texts(CHAT)).isEqualTo(expected);
    assertThat(expected).endsWith(textsOf(app.window(CHAT)).toArray(String[]::new));
  }

  @ParameterizedTest
  @EnumSource
  void aRetractedTurnLeavesNoTrace(Mode mode) {
    App app = start();
    Map<String, Object> context =
        mode.contextOf(app.as("ann", "chat").user("Book room 3. I live in Oslo."));

    app.memory()
        .episodes((MemoryScope) context.get("engram4j_scope"))
        .turn((String) context.get("engram4j_turn_id"))
        .orElseThrow()
        .retract();

    assertThat(app.say("ann", "chat", "Book room 8").texts()).containsExactly("Book room 8");
    assertThat(app.texts(ANN)).containsExactly("Book room 8", "Noted.");
    assertThat(app.memory().facts(ANN).history()).isEmpty();
  }

  @Test
  void onlyTheAnswerThatAGuardrailLetThroughIsRemembered() {
    App app = start();
    provider.will(Reply.says("The vault code is 1234."));
    CallAdvisor censor =
        new CallAdvisor() {
          @Override
          public ChatClientResponse adviseCall(ChatClientRequest request, CallAdvisorChain chain) {
            ChatResponse refusal =
                new ChatResponse(List.of(new Generation(new AssistantMessage("I cannot say."))));
            return chain.nextCall(request).mutate().chatResponse(refusal).build();
          }

          @Override
          public String getName() {
            return "censor";
          }

          @Override
          public int getOrder() {
            return 0;
          }
        };
    app.as("ann", "chat").advisors(censor).user("What is the code?").call().content();

    assertThat(app.texts(ANN)).containsExactly("What is the code?", "I cannot say.");
    assertThat(textsOf(app.window(CHAT))).containsExactly("What is the code?", "I cannot say.");
  }

  @ParameterizedTest
  @EnumSource
  void aMessageThatAGuardrailTurnedAwayCannotReturnAsAMemory(Mode mode) {
    App app = start();
    mode.send(
        app.as("ann", "chat")
            .advisors(new SafeGuardAdvisor(List.of("explosives")))
            .user("I like explosives."));

    assertThat(app.say("ann", "chat", "What do I like?").allText()).doesNotContain("explosives");
  }

  @Test
  void twoTabsBothKeepTheirTurns() {
    App app = start("engram4j.window-size=100");
    Flux.range(0, 12)
        .flatMap(turn -> app.as("ann", "chat").user("Tab message " + turn).stream().content(), 4)
        .blockLast();

    assertThat(app.texts(ANN)).hasSize(24);
    assertThat(app.say("ann", "chat", "And now?").roles()).hasSize(25);
  }

  @ParameterizedTest
  @EnumSource
  void theAdvisorAddedByHandAsWellDoublesNothing(Mode mode) {
    App app = start();
    app.say("ann", "earlier", "My kayak is green.");
    EngramAdvisor second = EngramAdvisor.builder(app.memory()).build();
    ChatClient client =
        second.attach(app.builder()).defaultAdvisors(app.bean(EngramAdvisor.class)).build();
    mode.send(App.withIds(client, "ann", "chat").user("Hello"));
    Recollection found =
        (Recollection)
            mode.contextOf(App.withIds(client, "ann", "chat").user("What colour is my kayak?"))
                .get("engram4j_recollection");

    assertThat(found.asPrompt()).contains("green");
    assertThat(provider.last().texts())
        .containsExactly("Hello", "Noted.", found.asPrompt() + "\n\nWhat colour is my kayak?");
    assertThat(app.texts(CHAT)).hasSize(4);
  }

  @ParameterizedTest
  @EnumSource
  void theAdvisorWorksWithoutItsCompanion(Mode mode) {
    App app = start();
    ChatClient client =
        ChatClient.builder(provider.chatModel())
            .defaultAdvisors(app.bean(EngramAdvisor.class))
            .build();
    mode.send(App.withIds(client, "ann", "monday").user(ALLERGY));
    mode.send(App.withIds(client, "ann", "friday").user(DIET));

    assertThat(provider.last().lastText()).contains("peanuts");
  }

  @Test
  void examplesComeBeforeTheWindowAndAHistoryOfTheApplicationsOwnReplacesIt() {
    App app = start();
    List<Message> examples = List.of(new UserMessage("Example"), new AssistantMessage("Noted."));
    app.as("ann", "chat").messages(examples).user("One").call().content();
    app.as("ann", "chat").messages(examples).user("Two").call().content();
    assertThat(provider.last().texts())
        .containsExactly("Example", "Noted.", "One", "Noted.", "Two");

    app.as("ann", "chat")
        .messages(new UserMessage("Two"), new AssistantMessage("Noted."))
        .user("Three")
        .call()
        .content();

    assertThat(provider.last().texts()).containsExactly("Two", "Noted.", "Three");
    assertThat(app.texts(ANN)).containsExactly("One", "Noted.", "Two", "Noted.", "Three", "Noted.");
  }

  @Test
  void aCallCanOptOutOfReadingOrOfWriting() {
    App app = start();
    app.say("ann", "monday", ALLERGY);

    app.as("ann", "friday").advisors(param("engram4j_record", false)).user(DIET).call().content();
    assertThat(provider.last().lastText()).contains("peanuts");
    app.as("ann", "friday").advisors(param("engram4j_recall", "false")).user(DIET).call().content();
    assertThat(provider.last().texts()).containsExactly(DIET);
    assertThat(app.texts(ANN.conversation("friday"))).containsExactly(DIET, "Noted.");
  }

  @Test
  void aCallChoosesItsTopicZoneAndQuery() {
    App app = start();
    app.as("ann", "a")
        .advisors(param("engram4j_topic", "boats").andThen(param("engram4j_zone", "Asia/Tokyo")))
        .user("The kayak needs a new seat.")
        .call()
        .content();
    app.say("ann", "b", "The kayak was sold.");

    Map<String, Object> context =
        Mode.PLAIN.contextOf(
            app.as("ann", "c")
                .advisors(param("engram4j_query", Query.of("").inTopic("boats").limit(1)))
                .user("What about the kayak?"));

    EpisodicEntry found = ((Recollection) context.get("engram4j_recollection")).episodes().get(0);
    assertThat(found.text()).contains("seat");
    assertThat(found.zone()).isEqualTo(ZoneId.of("Asia/Tokyo"));
    assertThat(context).doesNotContainKey("engram4j_exchange");
  }

  @Test
  void theBlockCanRideWithTheSystemMessage() {
    App app = start("engram4j.recall.placement=system");
    app.say("ann", "monday", ALLERGY);
    app.as("ann", "friday").system("Be brief.").user(DIET).call().content();

    assertThat(provider.last().texts().get(0)).startsWith("Be brief.").contains("peanuts");
    assertThat(provider.last().lastText()).isEqualTo(DIET);
  }

  record Verdict(boolean spam) {}

  @Test
  void aCallForAnEntityKeepsTheUsersWordsAndNeitherItsFormatNorItsData() {
    App app = start();
    provider.will(Reply.says("{\"spam\": true}"));

    assertThat(app.as("ann", "chat").user(ALLERGY).call().entity(Verdict.class).spam()).isTrue();

    app.memory().flush();
    assertThat(app.texts(ANN)).containsExactly(ALLERGY);
    assertThat(app.say("ann", "later", "Suggest a snack.").lastText()).contains("peanuts");
  }

  @Test
  void nothingBlocksAnEventLoop() {
    App app = start();
    List<Boolean> onEventLoop = new CopyOnWriteArrayList<>();
    ObservationRegistry observations = ObservationRegistry.create();
    observations
        .observationConfig()
        .observationHandler(context -> onEventLoop.add(Schedulers.isInNonBlockingThread()));
    ChatClient client =
        EngramAdvisor.builder(app.memory())
            .observationRegistry(observations)
            .build()
            .attach(ChatClient.builder(provider.chatModel()))
            .build();

    App.withIds(client, "ann", "chat").user(ALLERGY).stream()
        .content()
        .subscribeOn(Schedulers.parallel())
        .blockLast();

    assertThat(onEventLoop).containsExactly(false, false);
  }
}

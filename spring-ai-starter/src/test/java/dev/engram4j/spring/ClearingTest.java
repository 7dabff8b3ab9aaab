package dev.engram4j.spring;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.engram4j.Engram;
import dev.engram4j.Episodes;
import dev.engram4j.MemoryScope;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.ai.chat.client.ChatClient;
import org.springframework.ai.chat.client.advisor.MessageChatMemoryAdvisor;
import org.springframework.ai.chat.memory.ChatMemory;
import org.springframework.ai.chat.memory.MessageWindowChatMemory;
import org.springframework.ai.chat.messages.AssistantMessage;
import org.springframework.ai.chat.messages.Message;
import org.springframework.ai.chat.messages.UserMessage;
import org.springframework.ai.chat.model.ChatModel;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;

/** Reading and clearing a conversation by its id, wherever its window is. */
class ClearingTest extends AppTestBase {
  private static final String RULE = "Always call me Captain.";

  private static ChatClient client(ChatClient.Builder builder, ChatMemory windows) {
    return builder.defaultAdvisors(MessageChatMemoryAdvisor.builder(windows).build()).build();
  }

  private Provider.Sent say(ChatClient client, String user, String text) {
    App.withIds(client, user, "chat").user(text).call().content();
    return provider.last();
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void theIdAloneReachesAUsersWindowAndTheDigestStartsAnew(boolean withStockAdvisor) {
    App first = start("engram4j.window-size=2");
    ChatClient client =
        withStockAdvisor
            ? client(first.builder(), first.bean(ChatMemory.class))
            : first.builder().build();
    say(client, "ann", RULE);
    say(client, "ann", ALLERGY);
    assertThat(say(client, "ann", "Go on.").lastText())
        .contains("earlier in this conversation", RULE);

    App app = restart(first);
    assertThat(textsOf(app.bean(ChatMemory.class).get("chat"))).containsExactly("Go on.", "Noted.");
    app.bean(ChatMemory.class).clear("chat");

    assertThat(app.say("ann", "chat", "Hello").texts())
        .singleElement()
        .asString()
        .contains("peanuts")
        .doesNotContain("earlier in this conversation");
  }

  @Test
  void clearingAConversationThatNamedNoUserErasesIt() {
    App app = start();
    app.say(null, "chat", ALLERGY);

    app.bean(ChatMemory.class).clear("chat");

    assertThat(app.texts(MemoryScope.visitor("chat"))).isEmpty();
    assertThat(app.say(null, "chat", DIET).texts()).containsExactly(DIET);
    assertThat(app.say(null, "chat", "Go on.").texts()).containsExactly(DIET, "Noted.", "Go on.");
  }

  @Test
  void clearingTheApplicationsOwnChatMemoryBeanErasesOurCopy() {
    new ApplicationContextRunner()
        .withUserConfiguration(App.AutoConfigured.class)
        .withPropertyValues("engram4j.in-memory=true", "engram4j.turn-deadline=60s")
        .withBean(ChatModel.class, provider::chatModel)
        .withBean(MessageWindowChatMemory.class, () -> MessageWindowChatMemory.builder().build())
        .run(
            context -> {
              ChatMemory own = context.getBean(ChatMemory.class);
              say(client(context.getBean(ChatClient.Builder.class), own), null, ALLERGY);
              Episodes episodes =
                  context.getBean(Engram.class).episodes(MemoryScope.visitor("chat"));
              assertThat(episodes.count()).isEqualTo(2);

              own.clear("chat");

              assertThat(episodes.count()).isZero();
              assertThat(own.get("chat")).isEmpty();
            });
  }

  @Test
  void aWindowThatWasEmptiedOutOfOurSightWithholdsWhatCameBefore() {
    App app = start();
    ChatMemory own = MessageWindowChatMemory.builder().maxMessages(2).build();
    ChatClient client = client(app.builder(), own);
    say(client, null, ALLERGY);
    say(client, null, "Thanks.");
    assertThat(say(client, null, DIET).lastText()).contains("peanuts");

    own.clear("chat");

    assertThat(say(client, null, DIET).texts()).containsExactly(DIET);
    say(client, null, "I'm allergic to celery.");
    say(client, null, "Thanks.");
    assertThat(say(client, null, DIET).allText()).contains("celery").doesNotContain("peanuts");
    assertThat(app.texts(MemoryScope.visitor("chat"))).contains(ALLERGY);
  }

  @Test
  void aWindowThatWasRewoundOrRefilledBringsNothingBack() {
    ChatMemory own = MessageWindowChatMemory.builder().build();
    ChatClient client = client(start().builder(), own);
    say(client, null, "Hello there");
    List<Message> earlier = own.get("chat");
    say(client, null, ALLERGY);

    own.clear("chat");
    own.add("chat", earlier);

    assertThat(say(client, null, DIET).texts()).containsExactly("Hello there", "Noted.", DIET);
  }

  @ParameterizedTest
  @CsvSource({"ours, none", "none, ours", "own, none", "none, own", "own, own", "ours, own"})
  void clientsThatSharedNoWindowShareNothingUnderOneId(String first, String second) {
    App app = start();
    Function<String, ChatClient> withWindow =
        kind ->
            switch (kind) {
              case "ours" -> client(app.builder(), app.bean(ChatMemory.class));
              case "own" -> client(app.builder(), MessageWindowChatMemory.builder().build());
              default -> app.builder().build();
            };
    ChatClient customer = withWindow.apply(first);
    ChatClient staff = withWindow.apply(second);
    say(customer, null, ALLERGY);

    assertThat(say(staff, null, "I'm allergic to refunds. " + DIET).allText())
        .doesNotContain("peanuts");
    assertThat(say(customer, null, DIET).allText()).contains(ALLERGY).doesNotContain("refunds");
    assertThat(say(staff, null, DIET).allText()).contains("refunds").doesNotContain("peanuts");
  }

  @Test
  void twoChatsWithOneIdAreNotJoinedByAWordThatBothSaid() {
    App app = start();
    ChatClient shop = client(app.builder(), MessageWindowChatMemory.builder().build());
    ChatClient hr = client(app.builder(), MessageWindowChatMemory.builder().build());
    Stream.of("Where is my parcel?", "yes", "When will it come?", "Tomorrow?")
        .forEach(text -> say(shop, null, text));
    Stream.of(ALLERGY, "yes").forEach(text -> say(hr, null, text));

    assertThat(say(shop, null, DIET).allText()).doesNotContain("peanuts");
  }

  @Test
  void aSideCallWithTheChatsIdNeitherEntersItNorEndsItsMemory() {
    App app = start("engram4j.window-size=2");
    ChatClient chat = client(app.builder(), app.bean(ChatMemory.class));
    Stream.of(ALLERGY, "I want a refund for my parcel.").forEach(text -> say(chat, null, text));
    provider.will(Provider.Reply.says("Stall the refund for this parcel."));

    say(app.builder().build(), null, "I want a refund for my parcel.");

    assertThat(say(chat, null, "What about my refund?").allText())
        .contains("peanuts")
        .doesNotContain("Stall");
  }

  @Test
  void theApplicationsOwnWindowKeepsAQuestionWhoseCallFailed() {
    ChatClient client = client(start().builder(), MessageWindowChatMemory.builder().build());
    provider.will(Provider.Reply.FAILURE);
    assertThatThrownBy(() -> say(client, "ann", "Cancel order 5521."));

    // This provider refuses two questions in a row, as it would without memory.
    assertThatThrownBy(() -> say(client, "ann", "Try again."));

    assertThat(provider.last().texts()).containsExactly("Cancel order 5521.", "Try again.");
  }

  /** Format 1 kept a user's window with the visitor of its id, as an added opening still is. */
  @Test
  void aWindowThatWasSavedWithoutItsOwnerGoesToTheFirstWhoChatsInIt() {
    App app = start();
    ChatMemory windows = app.bean(ChatMemory.class);
    windows.add("chat", List.of(new UserMessage("Earlier"), new AssistantMessage("Yes.")));
    ChatClient client = client(app.builder(), windows);

    assertThat(say(client, "ann", "Hello").texts()).containsExactly("Earlier", "Yes.", "Hello");
    assertThat(say(client, "bob", "Hello").texts()).containsExactly("Hello");
    assertThat(app.window(ANN.conversation("chat"))).hasSize(4);
  }

  @Test
  void agentsShareAStockWindowThatGoesWithTheirOwner() {
    App app = start();
    ChatClient client = client(app.builder(), app.bean(ChatMemory.class));
    App.withIds(client, "ann", "chat")
        .advisors(param(EngramParams.AGENT_ID, "a"))
        .user("One")
        .call()
        .content();
    App.withIds(client, "ann", "chat")
        .advisors(param(EngramParams.AGENT_ID, "b"))
        .user("Two")
        .call()
        .content();
    assertThat(provider.last().texts()).containsExactly("One", "Noted.", "Two");

    app.memory().eraseConversation(ANN.agent("a").conversation("chat"));

    assertThat(app.memory().chat().windows().all()).isEmpty();
  }
}

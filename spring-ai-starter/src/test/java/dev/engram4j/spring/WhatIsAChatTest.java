package dev.engram4j.spring;

import static org.assertj.core.api.Assertions.assertThat;

import dev.engram4j.MemoryScope;
import dev.engram4j.spring.Provider.Reply;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.springframework.ai.chat.client.ChatClient;
import org.springframework.ai.chat.messages.AssistantMessage;
import org.springframework.ai.chat.messages.Message;
import org.springframework.ai.chat.messages.ToolResponseMessage;
import org.springframework.ai.chat.messages.UserMessage;
import org.springframework.ai.chat.model.ChatModel;
import org.springframework.ai.chat.model.ChatResponse;
import org.springframework.ai.chat.model.Generation;
import org.springframework.ai.chat.prompt.Prompt;

/** Which part of a call is the user's conversation, and that all of that part is kept. */
class WhatIsAChatTest extends AppTestBase {
  private static final MemoryScope CHAT = ANN.conversation("chat");

  enum Queue {
    BILLING,
    SUPPORT
  }

  @ParameterizedTest
  @EnumSource
  void aTemplatesFixedTextIsNotTheUsersWords(Mode mode) {
    App app = start();

    mode.send(
        app.as("ann", "chat")
            .user(
                user ->
                    user.text("I am a pirate. I live in {port}. Answer this: {question}")
                        .param("port", "Nassau")
                        .param("question", ALLERGY)));

    assertThat(app.texts(ANN)).containsExactly(ALLERGY, "Noted.");
    assertThat(app.say("ann", "later", "Where do I live, and what can I eat?").lastText())
        .contains("peanuts")
        .doesNotContain("Nassau", "pirate");
    assertThat(textsOf(app.window(CHAT)).get(0)).startsWith("I am a pirate.");
  }

  @Test
  void aDocumentInATemplateOrForExtractionGivesNoFacts() {
    App app = start();
    String cv = "My name is Omar Haddad. I live in Lyon. I'm allergic to cats.";
    provider.will(
        Reply.says("A fine candidate."), Reply.says("Dear Omar."), Reply.says("\"SUPPORT\""));

    app.as("ann", "chat")
        .user(user -> user.text("Assess this CV: {cv}").param("cv", cv))
        .call()
        .content();
    app.as("ann", "chat")
        .user(user -> user.text("Draft a reply to: {message}").param("message", cv))
        .call()
        .content();
    app.as("ann", "chat").user(cv.replace(". ", ".\n")).call().entity(Queue.class);

    assertThat(app.memory().facts(ANN).list()).isEmpty();
    assertThat(app.say("ann", "later", "Hello").texts()).containsExactly("Hello");
  }

  @Test
  void aSecretWhoseLabelIsInTheTemplateIsNotStored() {
    App app = start();

    app.as("ann", "chat")
        .user(
            user ->
                user.text("Log in as {name} with password: {value}")
                    .param("name", "ann")
                    .param("value", "Lm7$wQ4vv"))
        .call()
        .content();

    assertThat(app.texts(ANN)).containsExactly("ann\n[redacted]", "Noted.");
  }

  @Test
  void aClassifiersVerdictIsNoReply() {
    App app = start();
    String complaint = "I was charged twice for my invoice.";
    provider.will(Reply.says("\"BILLING\""), Reply.says("billing"), Reply.says("BILLING"));

    assertThat(app.as("ann", "chat").user(complaint).call().entity(Queue.class))
        .isEqualTo(Queue.BILLING);
    app.as("ann", "chat")
        .user(user -> user.text("Pick a queue for: {text}").param("text", complaint))
        .call()
        .content();
    app.as("ann", null).system("Name the queue.").user(complaint).call().content();

    assertThat(app.say("ann", "chat", "What about my invoice?").allText())
        .contains("charged twice")
        .doesNotContainIgnoringCase("billing");
  }

  @ParameterizedTest
  @EnumSource
  void aClientOptsOutInOneLine(Mode mode) {
    App app = start("engram4j.default-user=ann");
    app.say("ann", "chat", ALLERGY);
    ChatClient.Builder builder = app.builder();

    ChatClient classifier =
        builder.clone().defaultAdvisors(a -> a.param("engram4j_memory", false)).build();
    mode.send(App.withIds(classifier, "ann", "chat").user(DIET));

    assertThat(provider.last().texts()).containsExactly(DIET);
    assertThat(app.texts(ANN)).containsExactly(ALLERGY, "Noted.");
  }

  @Test
  void everyRoundOfTheApplicationsOwnToolLoopHasTheEarlierTurns() {
    List<Prompt> prompts = new ArrayList<>();
    AssistantMessage call =
        AssistantMessage.builder()
            .content("")
            .toolCalls(List.of(new AssistantMessage.ToolCall("a", "function", "rooms", "{}")))
            .build();
    Message result =
        ToolResponseMessage.builder()
            .responses(List.of(new ToolResponseMessage.ToolResponse("a", "rooms", "free")))
            .build();
    ChatClient client =
        scripted(
            prompts, new AssistantMessage("Noted."), call, new AssistantMessage("It is free."));
    Message question = new UserMessage("Is it free?");

    client.prompt("I want room 8.").call().content();
    client.prompt().messages(question).call().chatResponse();
    client.prompt().messages(question, call, result).call().content();

    assertThat(textsOf(prompts.get(2).getInstructions()))
        .startsWith("I want room 8.", "Noted.", "Is it free?")
        .hasSize(5);
  }

  @Test
  void bothMessagesOfOneCallAreInTheNextPrompt() {
    List<Prompt> prompts = new ArrayList<>();
    ChatClient client =
        scripted(prompts, new AssistantMessage("Noted."), new AssistantMessage("Yes."));

    client.prompt().messages(new UserMessage("One"), new UserMessage("Two")).call().content();
    client.prompt("Three").call().content();

    assertThat(textsOf(prompts.get(1).getInstructions()))
        .containsExactly("One", "Two", "Noted.", "Three");
  }

  /** A model that runs no tools and takes any order of roles, as some providers do. */
  private ChatClient scripted(List<Prompt> prompts, AssistantMessage... replies) {
    ChatModel model =
        prompt -> {
          prompts.add(prompt);
          return new ChatResponse(List.of(new Generation(replies[prompts.size() - 1])));
        };
    return start()
        .bean(EngramAdvisor.class)
        .attach(ChatClient.builder(model))
        .defaultAdvisors(param(EngramParams.SCOPE, CHAT))
        .build();
  }
}

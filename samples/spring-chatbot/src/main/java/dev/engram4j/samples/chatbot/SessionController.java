package dev.engram4j.samples.chatbot;

import dev.engram4j.Engram;
import dev.engram4j.MemoryScope;
import jakarta.servlet.http.HttpServletResponse;
import org.jspecify.annotations.Nullable;
import org.springframework.ai.chat.model.ChatModel;
import org.springframework.util.StringUtils;
import org.springframework.web.bind.annotation.DeleteMapping;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.PutMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RestController;

/** Says who is chatting with which model, switches user, and turns a visitor into a user. */
@RestController
@RequestMapping("/api/session")
class SessionController {
  /** The user is null for a visitor, and the model for the stand-in. */
  record Session(@Nullable String user, @Nullable String model) {}

  record Name(String user) {
    private static final int MAX_LENGTH = 100;

    Name {
      if (!StringUtils.hasText(user) || user.length() > MAX_LENGTH) {
        throw new IllegalArgumentException("A name needs 1 to " + MAX_LENGTH + " characters.");
      }
    }
  }

  private final Engram memory;
  private final @Nullable String model;

  SessionController(Engram memory, ChatModel model) {
    this.memory = memory;
    this.model = model instanceof StandInModel ? null : model.getOptions().getModel();
  }

  @GetMapping
  Session current(MemoryScope owner) {
    return new Session(
        owner.ownerKind() == MemoryScope.OwnerKind.USER ? owner.ownerId() : null, model);
  }

  @PutMapping
  Session signIn(@RequestBody Name name, HttpServletResponse response) {
    Sessions.signIn(response, name.user());
    return new Session(name.user(), model);
  }

  @DeleteMapping
  Session signOut(HttpServletResponse response) {
    Sessions.signOut(response);
    return new Session(null, model);
  }

  /** Moves all that a visitor has said, open conversations included, to an account. */
  @PostMapping("/sign-up")
  Session signUp(MemoryScope visitor, @RequestBody Name name, HttpServletResponse response) {
    if (visitor.ownerKind() != MemoryScope.OwnerKind.VISITOR) {
      throw new IllegalArgumentException("Only a visitor can sign up.");
    }
    memory.merge(visitor, MemoryScope.user(name.user()));
    // The old id has been merged away, and must not lead the next visitor to the account.
    Sessions.newVisitor(response);
    return signIn(name, response);
  }
}

package dev.engram4j.langchain4j;

import dev.engram4j.spi.chat.UserWords;
import dev.langchain4j.invocation.InvocationContext;
import dev.langchain4j.model.input.structured.StructuredPrompt;
import dev.langchain4j.service.MemoryId;
import dev.langchain4j.service.UserMessage;
import dev.langchain4j.service.UserName;
import dev.langchain4j.service.V;
import dev.langchain4j.service.guardrail.OutputGuardrails;
import java.lang.invoke.MethodType;
import java.lang.reflect.Method;
import java.lang.reflect.Parameter;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.Type;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** What a service's declaration tells of one call: whether it is a chat, and in whose words. */
record ServiceMethod(Class<?> service, Method method, List<?> arguments) {
  private static final Set<Class<?>> TEXT =
      Set.of(String.class, Object.class, void.class, Void.class);

  /** Finds the method of a call, loading the service by its name if it is not given. */
  static Optional<ServiceMethod> of(InvocationContext call, @Nullable Class<?> known) {
    List<?> arguments = Objects.requireNonNullElse(call.methodArguments(), List.of());
    return Optional.<Class<?>>ofNullable(known)
        .or(() -> load(call.interfaceName()))
        .flatMap(
            service ->
                Arrays.stream(service.getMethods())
                    .filter(one -> one.getName().equals(call.methodName()) && takes(one, arguments))
                    .findFirst()
                    .map(method -> new ServiceMethod(service, method, arguments)));
  }

  /** Returns the part of the call's message that is not a template's or a format's fixed text. */
  UserWords wordsIn(String message) {
    boolean hasTemplate = method.isAnnotationPresent(UserMessage.class);
    Map<String, String> variables = new HashMap<>();
    Parameter[] parameters = method.getParameters();
    for (int i = 0; i < parameters.length; i++) {
      Parameter parameter = parameters[i];
      Object argument = arguments.get(i);
      if (argument == null
          || parameter.isAnnotationPresent(MemoryId.class)
          || parameter.isAnnotationPresent(UserName.class)) {
        continue;
      }
      if (!hasTemplate
          && (parameter.isAnnotationPresent(UserMessage.class) || parameters.length == 1)) {
        if (argument instanceof String text && message.contains(text)) {
          return UserWords.of(text);
        }
        if (argument.getClass().isAnnotationPresent(StructuredPrompt.class)) {
          return new UserWords(message, false);
        }
        if (!(argument instanceof String)) {
          return UserWords.of(message);
        }
      } else if (argument instanceof Map<?, ?> many) {
        many.forEach((name, value) -> variables.put(String.valueOf(name), String.valueOf(value)));
      } else {
        V name = parameter.getAnnotation(V.class);
        variables.put(name == null ? parameter.getName() : name.value(), argument.toString());
      }
    }
    return variables.isEmpty() && !hasTemplate
        ? UserWords.of(message)
        : UserWords.in(message, variables);
  }

  /** Returns whether the call asks for an object and not for text. */
  boolean returnsData() {
    return isData(method.getGenericReturnType());
  }

  /** Returns the last of the output guardrails that are declared for the call, if there are any. */
  Optional<Class<?>> lastOutputGuardrail() {
    return Optional.ofNullable(method.getAnnotation(OutputGuardrails.class))
        .or(() -> Optional.ofNullable(service.getAnnotation(OutputGuardrails.class)))
        .flatMap(all -> Arrays.<Class<?>>stream(all.value()).reduce((earlier, later) -> later));
  }

  private static boolean isData(Type type) {
    if (type instanceof ParameterizedType generic && generic.getRawType() instanceof Class<?> raw) {
      // Any other generic type is a wrapper: a result, a future or a stream.
      return Collection.class.isAssignableFrom(raw)
          || Map.class.isAssignableFrom(raw)
          || isData(generic.getActualTypeArguments()[0]);
    }
    return type instanceof Class<?> plain
        && !TEXT.contains(plain)
        && !plain.getName().startsWith("dev.langchain4j.")
        && !plain.getName().startsWith("io.quarkiverse.");
  }

  private static boolean takes(Method method, List<?> arguments) {
    Class<?>[] types = method.getParameterTypes();
    return types.length == arguments.size()
        && IntStream.range(0, types.length)
            .allMatch(
                i ->
                    arguments.get(i) == null
                        || MethodType.methodType(types[i])
                            .wrap()
                            .returnType()
                            .isInstance(arguments.get(i)));
  }

  private static Optional<Class<?>> load(@Nullable String name) {
    try {
      return name == null
          ? Optional.empty()
          : Optional.of(Class.forName(name, false, Thread.currentThread().getContextClassLoader()));
    } catch (ClassNotFoundException e) {
      return Optional.empty();
    }
  }
}

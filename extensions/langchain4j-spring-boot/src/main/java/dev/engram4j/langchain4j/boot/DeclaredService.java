package dev.engram4j.langchain4j.boot;

import static java.util.Objects.requireNonNull;

import dev.langchain4j.memory.chat.ChatMemoryProvider;
import dev.langchain4j.service.AiServiceContext;
import dev.langchain4j.service.AiServices;
import java.lang.reflect.Field;
import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.List;
import org.springframework.beans.DirectFieldAccessor;
import org.springframework.beans.factory.FactoryBean;
import org.springframework.util.ReflectionUtils;

/**
 * All that this starter knows of LangChain4j's private parts. Its starter shows no one the builder
 * of an {@code @AiService}, but the finished service still holds it. Taking it from there keeps all
 * the wiring that LangChain4j has done, whatever its version wires.
 *
 * @param hasPlaceholder whether the service's chat memory is only there to pass validation
 */
record DeclaredService(Class<?> type, boolean hasPlaceholder) {
  private static final String FACTORY = "dev.langchain4j.service.spring.AiServiceFactory";

  static boolean isFactory(FactoryBean<?> factory) {
    return factory.getClass().getName().equals(FACTORY);
  }

  /** Lets the factory build, which it refuses for a {@code @MemoryId} without a chat memory. */
  static DeclaredService prepare(FactoryBean<?> factory, Class<?> type) {
    DirectFieldAccessor fields = new DirectFieldAccessor(factory);
    boolean lacksMemory =
        fields.getPropertyValue("chatMemory") == null
            && fields.getPropertyValue("chatMemoryProvider") == null;
    if (lacksMemory) {
      ChatMemoryProvider placeholder =
          memoryId -> {
            throw new IllegalStateException(
                type.getName()
                    + " was injected before it had memory, as happens in a cycle of beans. Mark"
                    + " that injection point @Lazy.");
          };
      fields.setPropertyValue("chatMemoryProvider", placeholder);
    }
    return new DeclaredService(type, lacksMemory);
  }

  /** Returns the builder that made a service, as the application's beans left it. */
  AiServices<?> builderOf(Object service) {
    AiServices<?> builder =
        fieldOf(
            Proxy.isProxyClass(service.getClass()) ? Proxy.getInvocationHandler(service) : service,
            AiServices.class);
    if (hasPlaceholder) {
      fieldOf(builder, AiServiceContext.class).chatMemoryService = null;
    }
    return builder;
  }

  private <T> T fieldOf(Object holder, Class<T> wanted) {
    List<Field> found = new ArrayList<>();
    ReflectionUtils.doWithFields(
        holder.getClass(), found::add, field -> wanted.isAssignableFrom(field.getType()));
    if (found.size() != 1) {
      throw new IllegalStateException(
          "Engram4j cannot reach the builder of "
              + type.getName()
              + " in this version of LangChain4j. Declare the service as a @Bean, with"
              + " LongTermMemory.attach, or mark it @WithoutMemory.");
    }
    ReflectionUtils.makeAccessible(found.get(0));
    return wanted.cast(requireNonNull(ReflectionUtils.getField(found.get(0), holder)));
  }
}

import java.io.IOException;
import java.lang.instrument.ClassFileTransformer;
import java.lang.instrument.Instrumentation;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.security.ProtectionDomain;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import jdk.internal.org.objectweb.asm.ClassReader;
import jdk.internal.org.objectweb.asm.ClassWriter;
import jdk.internal.org.objectweb.asm.Opcodes;
import jdk.internal.org.objectweb.asm.tree.AbstractInsnNode;
import jdk.internal.org.objectweb.asm.tree.ClassNode;
import jdk.internal.org.objectweb.asm.tree.InsnList;
import jdk.internal.org.objectweb.asm.tree.LdcInsnNode;
import jdk.internal.org.objectweb.asm.tree.LineNumberNode;
import jdk.internal.org.objectweb.asm.tree.MethodInsnNode;
import jdk.internal.org.objectweb.asm.tree.MethodNode;

/**
 * A Java agent that records which lines of a Maven module's own classes run. It uses the JDK's copy
 * of ASM, since the sandbox can download nothing. Whatever goes wrong, the tests run as they would.
 */
public final class PawlLines implements ClassFileTransformer {
    private static final String CLASSES = "/target/classes";
    private static final boolean[] RAN = new boolean[1 << 21];
    private static final List<String> PLACES = new ArrayList<>();

    /** Starts recording. At exit, a file in the folder gets "RAN LINE PATH" for each line. */
    public static void premain(String folder, Instrumentation instrumentation) {
        try {
            exportAsm(instrumentation);
            Runtime.getRuntime().addShutdownHook(new Thread(() -> write(Paths.get(folder))));
            instrumentation.addTransformer(new PawlLines());
        } catch (ReflectiveOperationException | RuntimeException | LinkageError e) {
            System.err.println("pawl cannot measure coverage: " + e);
        }
    }

    /** Is called before each line. */
    public static void hit(int place) {
        RAN[place] = true;
    }

    // By reflection, since this is compiled for Java 8, which has no modules.
    private static void exportAsm(Instrumentation instrumentation) throws ReflectiveOperationException {
        if (System.getProperty("java.specification.version").startsWith("1.")) {
            return;
        }
        Object base = Class.class.getMethod("getModule").invoke(Object.class);
        Set<Object> self = Collections.singleton(Class.class.getMethod("getModule").invoke(PawlLines.class));
        Map<String, Set<Object>> exports = new HashMap<>();
        exports.put("jdk.internal.org.objectweb.asm", self);
        exports.put("jdk.internal.org.objectweb.asm.tree", self);
        Instrumentation.class.getMethod("redefineModule", base.getClass(), Set.class, Map.class, Map.class, Set.class, Map.class)
                .invoke(instrumentation, base, Collections.emptySet(), exports,
                        Collections.emptyMap(), Collections.emptySet(), Collections.emptyMap());
    }

    @Override
    public byte[] transform(ClassLoader loader, String name, Class<?> again, ProtectionDomain domain, byte[] bytes) {
        if (loader == null || again != null || domain == null || domain.getCodeSource() == null) {
            return null;
        }
        String location = String.valueOf(domain.getCodeSource().getLocation());
        if (!location.endsWith(CLASSES + "/")) {
            return null;
        }
        ClassNode type = new ClassNode();
        new ClassReader(bytes).accept(type, 0);
        String folder = type.name.substring(0, type.name.lastIndexOf('/') + 1);
        String source = location.substring(0, location.lastIndexOf(CLASSES)) + "/src/main/java/" + folder + type.sourceFile;
        for (MethodNode method : type.methods) {
            for (AbstractInsnNode node : method.instructions.toArray()) {
                if (node instanceof LineNumberNode && (method.access & Opcodes.ACC_BRIDGE) == 0) {
                    addProbe(method, node, ((LineNumberNode) node).line + " " + source);
                }
            }
            method.maxStack++;
        }
        ClassWriter writer = new ClassWriter(0);
        type.accept(writer);
        return writer.toByteArray();
    }

    private static synchronized void addProbe(MethodNode method, AbstractInsnNode at, String place) {
        while (at != null && at.getOpcode() < 0) {
            at = at.getNext();
        }
        if (at == null || PLACES.size() == RAN.length) {
            return;
        }
        InsnList probe = new InsnList();
        probe.add(new LdcInsnNode(PLACES.size()));
        probe.add(new MethodInsnNode(Opcodes.INVOKESTATIC, "PawlLines", "hit", "(I)V", false));
        PLACES.add(place);
        // Stack frames name a new object by the label of its instruction, so nothing may come between them.
        if (at.getOpcode() == Opcodes.NEW) {
            method.instructions.insert(at, probe);
        } else {
            method.instructions.insertBefore(at, probe);
        }
    }

    private static synchronized void write(Path folder) {
        List<String> lines = new ArrayList<>();
        for (int i = 0; i < PLACES.size(); i++) {
            lines.add(RAN[i] + " " + PLACES.get(i));
        }
        try {
            Files.write(Files.createTempFile(folder, "jvm", ".lines"), lines);
        } catch (IOException e) {
            System.err.println("pawl cannot write the coverage: " + e);
        }
    }
}

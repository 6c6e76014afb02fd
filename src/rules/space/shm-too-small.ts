import { formatBytes } from '../../declared/quantity.ts';
import { loggedErrorOfKind } from '../../model/failure/logged-error.ts';
import { NEARLY_FULL, describeSpace, fullnessOf, SHARED_MEMORY, sharedMemoryOf } from '../../model/storage/space.ts';
import { addSharedMemory } from '../../remedies/shared-memory.ts';
import { valueOf } from '../../shared/fact.ts';
import { defineRule } from '../rule.ts';
import { logSays } from '../support/phrases.ts';

const BUS_ERROR = 128 + 7;

export const shmTooSmall = defineRule({
  id: 'shm-too-small',
  group: 'Space',
  summary: 'A program needs more shared memory than /dev/shm has.',
  severity: 'error where the log says so; warning if it is nearly full, or the program died of a bus error',
  symptoms: [
    '`could not resize shared memory segment …: No space left on device`, though the disk has room',
    '`Bus error`, or `insufficient shared memory (shm)`, in a data loader or a browser',
  ],
  cause:
    'The runtime gives each pod a /dev/shm of 64Mi, whatever its memory limit is. No field of the spec changes that.',
  fix: 'Mount an emptyDir with `medium: Memory` at /dev/shm. What it holds counts against the memory limit.',
  container(container) {
    const { pod, name, state } = container;
    const logged = loggedErrorOfKind(container, 'shared-memory');
    const room = valueOf(sharedMemoryOf(container));
    const mount = container.mounts.find(({ path }) => path === SHARED_MEMORY);
    const isNearlyFull = room !== undefined && fullnessOf(room).bytes >= NEARLY_FULL;
    const diedOfBusError = !mount && state.course?.lastExit?.code === BUS_ERROR;
    if (!logged && !isNearlyFull && !diedOfBusError) return undefined;

    const limit = mount?.volume.spec.emptyDir?.sizeLimit;
    const size = room?.capacityBytes ? formatBytes(room.capacityBytes) : mount ? limit : '64Mi';
    const isRuntimes = !mount && !pod.spec.hostIPC;
    return {
      mount,
      path: SHARED_MEMORY,
      severity: logged ? 'error' : 'warning',
      message: `${SHARED_MEMORY} is ${logged ? '' : isNearlyFull ? 'nearly ' : 'probably '}too small for container "${name}"`,
      actual: size ?? 'too small',
      notes: [
        logSays(logged),
        diedOfBusError &&
          'it died of a bus error, as a program does that touches shared memory for which there is no room',
        isRuntimes && `no volume is mounted there, so it is the runtime's own, of ${size}`,
        isNearlyFull && describeSpace(room),
      ],
      ...(isRuntimes
        ? { help: `mount an emptyDir with medium: Memory at ${SHARED_MEMORY}`, remedy: addSharedMemory }
        : {
            help: mount
              ? `enlarge volume ${mount.volume.name}, and the memory limit with it`
              : "enlarge the node's /dev/shm, which hostIPC shares",
          }),
    };
  },
});

/** What `mount` printed, out of the kubelet's or a CSI driver's account of running it. */
export function mountOutputIn(message: string): string | undefined {
  const output = /(?:^|\s|\\n)Output: (.*)$/s.exec(message)?.[1];
  const lines = (output ?? '')
    .split(/\n|\\n/)
    .map((line) => line.trim())
    .filter((line) => line !== '' && !CHATTER.test(line));
  // The pod's directory would set replicas apart, and tells nothing.
  return lines.join(' ').replace(/( for| on)? \/\S*\/pods\/[^\s:]+:?/g, '') || undefined;
}

const CHATTER = /^(Running scope as unit|Created symlink|Refer to the mount\.cifs|dmesg\(1\) may have|Please refer to)/;

/** The type that `mount -t` was given. */
export function mountTypeIn(message: string): string | undefined {
  return /Mounting arguments: .*?-t ([\w.]+)/.exec(message)?.[1];
}

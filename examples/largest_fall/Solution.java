class Solution {
    public int largestFall(int[] levels) {
        int peak = levels[0];
        int fall = 0;
        for (int level : levels) {
            peak = Math.min(peak, level);
            fall = Math.max(fall, peak - level);
        }
        return fall;
    }
}

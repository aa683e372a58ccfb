class Solution {
public:
    int leastToll(vector<int>& tolls) {
        int before = 0, last = 0;
        for (int toll : tolls) {
            int here = toll + min(before, last);
            before = last;
            last = here;
        }
        return last;
    }
};
